variable "project" {
  description = "The project module's output."
  type        = object({ id = string, number = string, region = string })
}

variable "name" {
  type = string
}

variable "image" {
  type = string
}

variable "config" {
  description = "The whole text of ichido.yaml."
  type        = string
}

variable "secrets" {
  description = "Existing Secret Manager secrets in this project, by the name of the variable that the config reads."
  type        = map(string)
  default     = {}
}

variable "accounts" {
  description = "Who the service and the job run as, and who Pub/Sub and Cloud Scheduler call as."
  type        = object({ service = string, fanout = string, invoker = string })
}

variable "callers" {
  description = "Other IAM members who may reach the service. They still need an API key."
  type        = set(string)
  default     = []
}

variable "public" {
  description = "Whether anyone may reach the service, as unsubscribe links and provider callbacks need."
  type        = bool
  default     = false
}

variable "max_instances" {
  type    = number
  default = 20
}

variable "timezone" {
  type = string
}

variable "campaigns" {
  description = "The names of the config's campaigns."
  type        = set(string)
}

variable "schedules" {
  description = "Cron patterns, by campaign."
  type        = map(string)
}

variable "gcloud" {
  description = "The gcloud command, with which the first apply creates the ledger."
  type        = string
}
