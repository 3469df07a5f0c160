variable "project" {
  description = "The id of an existing project with billing enabled."
  type        = string
}

variable "region" {
  type    = string
  default = "asia-northeast1"
}

variable "name" {
  type    = string
  default = "ichido"
}

variable "image" {
  description = "Built from deploy/Dockerfile, with its tag or digest."
  type        = string
}

variable "alert_emails" {
  type = set(string)
}

variable "budget" {
  description = "For the whole project, each month, in the billing account's currency."
  type        = object({ billing_account = string, amount = number })
}

variable "events" {
  description = "Each entry gets a topic. If it has no campaign, each event must name one."
  type        = map(object({ campaign = optional(string), period_field = optional(string) }))
  default     = { events = {} }
}

variable "event_publishers" {
  description = "IAM members who may publish events."
  type        = set(string)
  default     = []
}

variable "audience_datasets" {
  description = "Existing datasets in this project and region that audience queries read."
  type        = set(string)
  default     = []
}

variable "schedules" {
  description = "When Cloud Scheduler launches each campaign: cron, in the config's time zone."
  type        = map(string)
  default     = { birthday = "0 9 1 * *" }
}

variable "secrets" {
  description = "Existing Secret Manager secrets, by the name of the variable that ichido.yaml reads."
  type        = map(string)
  default     = { ICHIDO_API_KEY = "ichido-api-key" }
}

variable "callers" {
  description = "IAM members who may reach the API."
  type        = set(string)
  default     = []
}

variable "public" {
  description = "Whether anyone may reach the service, as unsubscribe links and provider callbacks need."
  type        = bool
  default     = false
}

variable "gcloud" {
  description = "The gcloud command, with which the first apply creates the ledger."
  type        = string
  default     = "gcloud"
}
