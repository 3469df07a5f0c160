output "helm_values" {
  description = "For helm upgrade --values. It holds no secret, but the provider marks the public certificate as sensitive."
  sensitive   = true
  value = yamlencode({
    image       = var.image
    config      = module.common.config.text
    files       = { "database-ca.pem" = module.database.certificate_authority }
    secrets     = ["ichido-database", "ichido"]
    metrics     = "google"
    api         = { serviceAccountAnnotations = { "iam.gke.io/gcp-service-account" = local.pods.api } }
    worker      = { serviceAccountAnnotations = { "iam.gke.io/gcp-service-account" = local.pods.worker } }
    fanout      = { serviceAccountAnnotations = { "iam.gke.io/gcp-service-account" = local.pods.fanout }, enabled = var.argo }
    autoscaling = { mode = "keda", keda = { databaseSecret = { key = "KEDA_DATABASE_URL" } } }
  })
}

output "database_secret" {
  description = "For kubectl create secret --from-env-file. KEDA runs elsewhere and has no copy of the certificate."
  sensitive   = true
  value       = <<-END
    DATABASE_URL=${module.database.url}?uselibpqcompat=true&sslmode=verify-ca&sslrootcert=database-ca.pem
    KEDA_DATABASE_URL=${module.database.url}?sslmode=require
  END
}

output "event_topics" {
  value = module.common.event_topics
}

output "members_table" {
  value = module.common.members_table
}
