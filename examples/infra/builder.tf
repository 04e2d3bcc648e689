resource "kubernetes_deployment_v1" "builder" {
  depends_on = [terraform_data.image]

  metadata { name = "builder" }
  spec {
    strategy { type = "Recreate" }
    selector { match_labels = { app = "builder" } }
    template {
      metadata { labels = { app = "builder" } }
      spec {
        node_selector = { pool = "build" }
        container {
          name  = "builder"
          image = local.image
        }
      }
    }
  }
}
