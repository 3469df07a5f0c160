locals {
  calls = merge(
    # Cloud Run gives no CPU between requests. The sweep sends deliveries that have become due, and recovers expired leases.
    { sweep = { path = "/google/sweep", cron = "* * * * *", retries = 0 } },
    {
      for campaign, cron in var.schedules :
      # A campaign's name may have characters that are not allowed in a job's name.
      "${replace(campaign, "/[^\\w-]/", "")}-${substr(sha1(campaign), 0, 6)}" => { path = "/triggers/${urlencode(campaign)}", cron = cron, retries = 5 }
    },
  )
}

resource "google_cloud_scheduler_job" "call" {
  for_each         = local.calls
  project          = var.project.id
  region           = var.project.region
  name             = "${var.name}-${each.key}"
  schedule         = each.value.cron
  time_zone        = var.timezone
  attempt_deadline = "300s"

  # A retry carries the same scheduled time, so Ichido recognizes it as a repeat.
  retry_config {
    retry_count          = each.value.retries
    min_backoff_duration = "60s"
  }

  http_target {
    http_method = "POST"
    uri         = "${local.url}${each.value.path}"
    oidc_token {
      service_account_email = var.accounts.invoker
      audience              = local.url
    }
  }
  depends_on = [google_cloud_run_v2_service_iam_member.caller]

  lifecycle {
    precondition {
      condition     = length(setsubtract(keys(var.schedules), var.campaigns)) == 0
      error_message = "These are in `schedules` but are no campaigns of ichido.yaml: ${join(", ", setsubtract(keys(var.schedules), var.campaigns))}."
    }
  }
}
