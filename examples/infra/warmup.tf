resource "kubernetes_daemon_set_v1" "warmup" {
  depends_on       = [terraform_data.image]
  wait_for_rollout = false

  metadata { name = "warmup" }
  spec {
    selector { match_labels = { app = "warmup" } }
    template {
      metadata { labels = { app = "warmup" } }
      spec {
        node_selector = { pool = "gpu" }
        init_container {
          name    = "pull"
          image   = local.image
          command = ["true"]
        }
        container {
          name  = "pause"
          image = "registry.k8s.io/pause:3.10"
        }
      }
    }
  }
}
