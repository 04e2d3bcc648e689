# Image families whose size is known without asking a registry. The first row that
# matches counts.
#
# repositories  patterns for the end of the repository, so a mirror's prefix hides nothing
# tags          patterns of which the tag must match one; without them, any tag
# except        patterns for tags that the row does not cover
# gb            a reported download size; of several reports, a recent or low one
# size          "large" or "small", where no download size is confirmed
# source        where the figure is from. These are people's reports, not registry readings.

- repositories: [pytorch/pytorch]
  tags: ["*devel*"]
  gb: 9.4
  source: a kubelet event for 2.3.0-cuda11.8-cudnn8-devel, posted on GitHub
- repositories: [rocm/pytorch, rocm/pytorch-nightly, rocm/pytorch-training]
  gb: 10.4
  source: ROCm/ROCm-docker#166, compressed, ROCm 7.2.4; later releases reach 20 GB
- repositories: [rocm/vllm]
  gb: 22
  source: ROCm/vllm#363, compressed, January 2025
- repositories: [rocm/vllm-dev]
  gb: 7.5
  source: ROCm/vllm#363, compressed, January 2025
- repositories: [vllm/vllm-openai]
  except: ["*cpu*"]
  gb: 8.7
  source: kubelet events posted on GitHub, 5.6 GB for v0.5.3, 9.6 GB for v0.19.1 and 8.7 GB for v0.29.0
- repositories: [deep-learning-containers/vllm, "*.amazonaws.com/vllm"]
  tags: ["*gpu*"]
  gb: 9.4
  source: aws-samples/karpenter-blueprints, blueprints/soci-snapshotter, version 0.22
- repositories: [nvidia/tritonserver]
  tags: ["*trtllm*"]
  gb: 8.5
  source: triton-inference-server/server#7335, 24.01 to 24.03; 18.5 GB from 24.04
- repositories: [nvidia/tritonserver]
  tags: ["*-py3"]
  size: large
  source: triton-inference-server/server#7474, 15.5 GB unpacked for 24.06
- repositories: [nvidia/nemo]
  gb: 29
  source: NVIDIA-NeMo/Speech#11824, 24.12; the report does not say whether it is compressed
- repositories: [nvidia/pytorch, nvidia/tensorflow]
  size: large
  source: a kubelet event posted on GitHub, 8.6 GB for pytorch:25.09-py3; the monthly releases differ widely
- repositories: [nvidia/tensorrt-llm/release, nvidia/tensorrt-llm/devel]
  size: large
  source: NVIDIA/TensorRT-LLM#103, 28 GB unpacked in October 2023
- repositories: [huggingface/text-generation-inference]
  except: ["*cpu*"]
  size: large
  source: an image listing posted on GitHub, 17.3 GB unpacked
- repositories: [lmsysorg/sglang]
  except: ["*cpu*", "*xeon*", "*router*"]
  size: large
  source: sgl-project/sglang#3673, 11 GB in February 2025; the report does not say whether it is compressed
- repositories: [windows/servercore, windows/server, "windows/servercore/*", "dotnet/framework/*", mcr.microsoft.com/windows]
  size: large
  source: model-labelled; Windows Server layers unpack so slowly that a pull takes as long as a large one

- repositories: [nvidia/cuda]
  tags: ["*devel*"]
  gb: 4.2
  source: llm-d/llm-d#606, 12.9.1 on ubi9
- repositories: [nvidia/cuda]
  tags: ["*runtime*"]
  gb: 1.3
  source: llm-d/llm-d#606, 12.9.1 on ubi9
- repositories: [nvidia/cuda]
  tags: ["*base*"]
  gb: 0.115
  source: ufoym/deepo#113, 10.0
- repositories: [ollama/ollama]
  except: ["*rocm*"]
  gb: 3.6
  source: a kubelet event for 0.18.3, posted on GitHub
- repositories: [tensorflow/tensorflow]
  except: ["*gpu*"]
  size: small
  source: tensorflow/tensorflow#59682, 2.1 GB, probably unpacked
- repositories: [jupyter/base-notebook, jupyter/scipy-notebook]
  size: small
  source: jupyter/docker-stacks#1825, 0.8 and 2.8 GB unpacked

# These rows only keep a prepuller from passing a small image off as a large one.
- repositories: [pause, "pause-*", mirrored-pause, busybox, alpine, bash, curl, kubectl, netshoot, "distroless/*"]
  size: small
  source: model-labelled; single tools
- repositories: [ubuntu, debian, amazonlinux, fedora, centos, "ubi", "ubi-m*", docker, python, node, golang]
  size: small
  source: model-labelled; base systems and language runtimes
- repositories: [nginx, nginx-unprivileged, httpd, haproxy, envoy, traefik, redis, valkey, memcached, postgres, mysql, mariadb]
  size: small
  source: model-labelled; common servers
