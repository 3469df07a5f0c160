variable "project" {
  description = "The project module's output."
  type        = object({ id = string, number = string, region = string })
}

variable "name" {
  type = string
}

variable "emails" {
  description = "The email addresses that receive alerts."
  type        = set(string)
  validation {
    condition     = length(var.emails) > 0
    error_message = "Give at least one address, or nobody will hear of an alert."
  }
}

variable "subscriptions" {
  description = "The pubsub module's `watched`."
  type        = object({ backlogs = list(string), dead_letters = string })
}

variable "budget" {
  description = "For the whole project, each month, in the billing account's currency."
  type        = object({ billing_account = string, amount = number })
}

variable "prometheus_rules" {
  description = "Whether to also alert on Ichido's own metrics, which Managed Service for Prometheus must then collect."
  type        = bool
  default     = false
}

variable "log_alerts" {
  description = "Cloud Logging filters to alert on, by alert name."
  type        = map(string)
  default     = {}
}
