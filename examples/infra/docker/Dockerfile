FROM pytorch/pytorch:2.3.0-cuda11.8-cudnn8-devel
RUN pip install --no-cache-dir ninja
CMD ["python", "-m", "builder"]
