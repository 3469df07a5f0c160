# One dead-letter topic, with two subscriptions: one for `ichido dead-letters`, and one that writes to BigQuery.

resource "google_pubsub_topic" "dead_letters" {
  project = var.project.id
  name    = "${var.name}-dead-letters"
}

# Without both of these grants, Pub/Sub neither counts attempts nor dead-letters anything.
resource "google_pubsub_topic_iam_member" "agent_forwards" {
  project = var.project.id
  topic   = google_pubsub_topic.dead_letters.name
  role    = "roles/pubsub.publisher"
  member  = local.service_agent
}

resource "google_pubsub_subscription_iam_member" "agent_acknowledges" {
  for_each     = local.streams
  project      = var.project.id
  subscription = google_pubsub_subscription.stream[each.key].name
  role         = "roles/pubsub.subscriber"
  member       = local.service_agent
}

resource "google_pubsub_topic_iam_member" "reports_failures" {
  for_each = var.workers
  project  = var.project.id
  topic    = google_pubsub_topic.dead_letters.name
  role     = "roles/pubsub.publisher"
  member   = "serviceAccount:${each.value}"
}

resource "google_pubsub_subscription" "dead_letters" {
  project                    = var.project.id
  name                       = "${var.name}-dead-letters"
  topic                      = google_pubsub_topic.dead_letters.id
  ack_deadline_seconds       = 60
  message_retention_duration = "2678400s" # 31 days, the most allowed
  expiration_policy {
    ttl = ""
  }
}

resource "google_pubsub_subscription_iam_member" "replays" {
  for_each     = var.launchers
  project      = var.project.id
  subscription = google_pubsub_subscription.dead_letters.name
  role         = "roles/pubsub.subscriber"
  member       = "serviceAccount:${each.value}"
}

resource "google_bigquery_dataset" "log" {
  project    = var.project.id
  dataset_id = "${replace(var.name, "-", "_")}_log"
  location   = var.project.region
}

resource "google_bigquery_table" "failures" {
  project    = var.project.id
  dataset_id = google_bigquery_dataset.log.dataset_id
  table_id   = "failures"
  schema = jsonencode([
    # Not STRING or JSON: a message that does not fit the column is never written, and these are the malformed ones.
    { name = "data", type = "BYTES" },
    { name = "attributes", type = "JSON" },
    { name = "message_id", type = "STRING" },
    { name = "publish_time", type = "TIMESTAMP" },
    { name = "subscription_name", type = "STRING" },
  ])
  time_partitioning {
    type          = "DAY"
    field         = "publish_time"
    expiration_ms = var.failure_log_days * 86400000
  }
}

resource "google_bigquery_table_iam_member" "agent_writes" {
  project    = var.project.id
  dataset_id = google_bigquery_table.failures.dataset_id
  table_id   = google_bigquery_table.failures.table_id
  role       = "roles/bigquery.dataEditor"
  member     = local.service_agent
}

resource "google_pubsub_subscription" "failure_log" {
  project = var.project.id
  name    = "${var.name}-failure-log"
  topic   = google_pubsub_topic.dead_letters.id
  bigquery_config {
    table          = "${var.project.id}.${google_bigquery_table.failures.dataset_id}.${google_bigquery_table.failures.table_id}"
    write_metadata = true
  }
  expiration_policy {
    ttl = ""
  }
  retry_policy {
    minimum_backoff = "10s"
    maximum_backoff = "600s"
  }
  # Pub/Sub checks its access when the subscription is made.
  depends_on = [google_bigquery_table_iam_member.agent_writes]
}
