terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes", version = "~> 2.38" }
  }
}

variable "registry" { type = string }

locals {
  image = "${var.registry}/builder:${substr(filesha256("${path.module}/docker/Dockerfile"), 0, 8)}"
}

resource "terraform_data" "image" {
  triggers_replace = local.image

  provisioner "local-exec" {
    command = "docker build -t ${local.image} ${path.module}/docker && docker push ${local.image}"
  }
}
