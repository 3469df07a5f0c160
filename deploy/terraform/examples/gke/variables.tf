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

variable "database_password" {
  description = "It is kept in the state, so keep that private."
  type        = string
  sensitive   = true
}

variable "argo" {
  description = "Whether Argo Workflows is installed, to run fan-outs."
  type        = bool
  default     = false
}
