variable "project" {
  description = "The project module's output."
  type        = object({ id = string, number = string, region = string })
}

variable "name" {
  type = string
}

variable "events" {
  description = "Each entry gets a topic and a subscription. If it has no campaign, each event must name one."
  type        = map(object({ campaign = optional(string), period_field = optional(string) }))
  validation {
    condition     = length(setintersection(keys(var.events), ["chunks", "deliveries", "dead-letters", "failure-log"])) == 0
    error_message = "The names chunks, deliveries, dead-letters and failure-log are taken."
  }
}

variable "event_publishers" {
  description = "IAM members who may publish events, such as serviceAccount:shop@p.iam.gserviceaccount.com."
  type        = set(string)
  default     = []
}

variable "workers" {
  description = "Service accounts that handle messages, by role."
  type        = map(string)
}

variable "launchers" {
  description = "Service accounts that run a fan-out, by role."
  type        = map(string)
}

variable "push" {
  description = "Where to push, and as which service account. Without it, workers pull."
  type        = object({ url = string, account = string })
  default     = null
}

variable "max_delivery_attempts" {
  description = "Attempts before a message is dead-lettered. These cover admission only; the ledger retries sends."
  type        = number
  default     = 10
  validation {
    condition     = contains(range(5, 101), var.max_delivery_attempts)
    error_message = "Pub/Sub takes a whole number from 5 to 100."
  }
}

variable "failure_log_days" {
  type    = number
  default = 400
}
