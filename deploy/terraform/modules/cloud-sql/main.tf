# PostgreSQL for the ledger: on a private address, over TLS, in two zones.

resource "google_compute_global_address" "services" {
  project       = var.project.id
  name          = "${var.name}-services"
  network       = var.network
  purpose       = "VPC_PEERING"
  address_type  = "INTERNAL"
  prefix_length = 20
}

resource "google_service_networking_connection" "services" {
  network                 = var.network
  service                 = "servicenetworking.googleapis.com"
  reserved_peering_ranges = [google_compute_global_address.services.name]
}

resource "google_sql_database_instance" "ledger" {
  project          = var.project.id
  region           = var.project.region
  name             = var.name
  database_version = "POSTGRES_17"

  settings {
    edition = "ENTERPRISE"
    tier    = var.tier
    # The standby is synchronous, so a failover loses no record of a send. Restoring a backup would lose some.
    availability_type           = "REGIONAL"
    deletion_protection_enabled = true
    ip_configuration {
      ipv4_enabled    = false
      private_network = var.network
      ssl_mode        = "ENCRYPTED_ONLY"
      # This certificate authority signs only for this instance, so verifying the chain identifies the server.
      server_ca_mode = "GOOGLE_MANAGED_INTERNAL_CA"
    }
    backup_configuration {
      enabled                        = true
      point_in_time_recovery_enabled = true
      backup_retention_settings {
        retained_backups = 14
      }
    }
    # 8 connections for each process: 20 workers, the API, a rollout's extra pods and 10 fan-out steps.
    database_flags {
      name  = "max_connections"
      value = "400"
    }
  }
  depends_on = [google_service_networking_connection.services]
}

resource "google_sql_database" "ledger" {
  project         = var.project.id
  instance        = google_sql_database_instance.ledger.name
  name            = "ichido"
  deletion_policy = "ABANDON"
}

resource "google_sql_user" "ichido" {
  project  = var.project.id
  instance = google_sql_database_instance.ledger.name
  name     = "ichido"
  password = var.password
}

output "url" {
  description = "Without its TLS settings, which differ by client."
  value       = "postgres://${google_sql_user.ichido.name}:${var.password}@${google_sql_database_instance.ledger.private_ip_address}:5432/${google_sql_database.ledger.name}"
  sensitive   = true
}

output "certificate_authority" {
  value     = join("\n", google_sql_database_instance.ledger.server_ca_cert[*].cert)
  sensitive = true
}
