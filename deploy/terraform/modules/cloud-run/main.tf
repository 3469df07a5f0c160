# `ichido serve` as a service, and `ichido fanout` as a job.

locals {
  # Computed here, not read from the resources, because those need the config and the config needs these two values.
  url = "https://${var.name}-${var.project.number}.${var.project.region}.run.app"
  job = "${var.name}-fanout"

  runners = { service = var.accounts.service, fanout = var.accounts.fanout }
  secrets = merge(var.secrets, { "ichido.yaml" = google_secret_manager_secret.config.secret_id })
  limits  = { cpu = "1", memory = "1Gi" }
}

# Secret Manager is how Cloud Run mounts a small file.
resource "google_secret_manager_secret" "config" {
  project   = var.project.id
  secret_id = "${var.name}-config"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "config" {
  secret      = google_secret_manager_secret.config.id
  secret_data = var.config
  # Old versions are kept, because the running revision, or one that you roll back to, reads its own version.
  deletion_policy = "ABANDON"
}

resource "google_secret_manager_secret_iam_member" "reader" {
  for_each  = { for pair in setproduct(keys(local.secrets), keys(local.runners)) : join(" ", pair) => pair }
  project   = var.project.id
  secret_id = local.secrets[each.value[0]]
  role      = "roles/secretmanager.secretAccessor"
  member    = "serviceAccount:${local.runners[each.value[1]]}"
}

resource "google_cloud_run_v2_service" "ichido" {
  project              = var.project.id
  location             = var.project.region
  name                 = var.name
  invoker_iam_disabled = var.public
  deletion_protection  = false

  template {
    service_account                  = var.accounts.service
    timeout                          = "300s"
    max_instance_request_concurrency = 250
    scaling {
      min_instance_count = 0
      max_instance_count = var.max_instances
    }
    containers {
      image = var.image
      args  = ["serve", "--host", "0.0.0.0"]
      resources {
        limits            = local.limits
        cpu_idle          = true
        startup_cpu_boost = true
      }
      startup_probe {
        period_seconds    = 1
        failure_threshold = 120
        http_get {
          path = "/health/ready"
        }
      }
      liveness_probe {
        timeout_seconds = 5
        http_get {
          path = "/health/live"
        }
      }
      dynamic "env" {
        for_each = var.secrets
        content {
          name = env.key
          value_source {
            secret_key_ref {
              secret  = env.value
              version = "latest"
            }
          }
        }
      }
      volume_mounts {
        name       = "config"
        mount_path = "/etc/ichido"
      }
    }
    volumes {
      name = "config"
      secret {
        secret = google_secret_manager_secret.config.secret_id
        items {
          path    = "ichido.yaml"
          version = google_secret_manager_secret_version.config.version
        }
      }
    }
  }
  depends_on = [terraform_data.ledger]
}

# Creates the ledger on the first apply only, so that a lost ledger is never replaced by an empty one.
# The provider cannot start a job's execution, so gcloud does.
resource "terraform_data" "ledger" {
  input = "${var.gcloud} run jobs execute ${google_cloud_run_v2_job.fanout.name} --project=${var.project.id} --region=${var.project.region} --args=migrate,--new-ledger --wait"
  provisioner "local-exec" {
    command = self.input
  }
}

resource "google_cloud_run_v2_job" "fanout" {
  project             = var.project.id
  location            = var.project.region
  name                = local.job
  deletion_protection = false

  template {
    task_count = 1
    template {
      service_account = var.accounts.fanout
      # A retry resumes the run.
      max_retries = 3
      timeout     = "21600s"
      containers {
        image = var.image
        # Each execution passes its own arguments. This default keeps one that passes none from starting the server.
        args = ["check"]
        resources {
          limits = local.limits
        }
        dynamic "env" {
          for_each = var.secrets
          content {
            name = env.key
            value_source {
              secret_key_ref {
                secret  = env.value
                version = "latest"
              }
            }
          }
        }
        volume_mounts {
          name       = "config"
          mount_path = "/etc/ichido"
        }
      }
      volumes {
        name = "config"
        secret {
          secret = google_secret_manager_secret.config.secret_id
          items {
            path    = "ichido.yaml"
            version = google_secret_manager_secret_version.config.version
          }
        }
      }
    }
  }
  depends_on = [google_secret_manager_secret_iam_member.reader]
}

resource "google_cloud_run_v2_job_iam_member" "starts_fanout" {
  project  = var.project.id
  location = var.project.region
  name     = google_cloud_run_v2_job.fanout.name
  role     = "roles/run.jobsExecutorWithOverrides"
  member   = "serviceAccount:${var.accounts.service}"
}

resource "google_cloud_run_v2_service_iam_member" "caller" {
  for_each = merge({ for member in var.callers : member => member }, { invoker = "serviceAccount:${var.accounts.invoker}" })
  project  = var.project.id
  location = var.project.region
  name     = google_cloud_run_v2_service.ichido.name
  role     = "roles/run.invoker"
  member   = each.value
}

output "url" {
  value = local.url
}

output "job" {
  description = "The config's `google.fanout.job`."
  value       = "projects/${var.project.id}/locations/${var.project.region}/jobs/${local.job}"
}

output "log_alerts" {
  description = "For the alerts module. Nothing scrapes a service that scales to zero, so the alerts use its logs."
  value = {
    ServiceTrouble  = "resource.type=\"cloud_run_revision\" resource.labels.service_name=\"${var.name}\" (jsonPayload.message=\"Holding the channel\" OR (severity>=ERROR jsonPayload.message:*))"
    WrongKeys       = "resource.type=\"cloud_run_revision\" resource.labels.service_name=\"${var.name}\" jsonPayload.message=\"Requests came with a wrong API key\" jsonPayload.count>=100"
    FanoutFailed    = "resource.type=\"cloud_run_job\" resource.labels.job_name=\"${local.job}\" severity>=ERROR"
    ScheduleLeftOut = "(resource.labels.service_name=\"${var.name}\" OR resource.labels.job_name=\"${local.job}\") (\"A schedule lost a day\" OR \"Bad rows were left out of a scheduled launch\")"
    SchedulerFailed = "resource.type=\"cloud_scheduler_job\" resource.labels.job_id=~\"^${var.name}-\" severity>=ERROR"
  }
}
