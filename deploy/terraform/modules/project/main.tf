# What both set-ups start with: APIs, an image repository and a service account for each role.

variable "project" {
  type = string
}

variable "region" {
  type = string
}

variable "name" {
  description = "The start of every resource's name."
  type        = string
  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{2,18}[a-z0-9]$", var.name))
    error_message = "Write 4 to 20 lower-case letters, digits and hyphens."
  }
}

variable "apis" {
  description = "APIs to enable beyond the common ones, such as \"run\"."
  type        = list(string)
}

variable "roles" {
  description = "Each gets a service account, with no permissions yet."
  type        = set(string)
}

resource "google_project_service" "api" {
  for_each = toset(concat(var.apis, [
    "artifactregistry", "bigquery", "billingbudgets", "iam", "logging", "monitoring", "pubsub", "storage",
  ]))
  project            = var.project
  service            = "${each.key}.googleapis.com"
  disable_on_destroy = false
}

data "google_project" "this" {
  project_id = var.project
}

resource "google_artifact_registry_repository" "images" {
  project       = var.project
  location      = var.region
  repository_id = var.name
  format        = "DOCKER"
  depends_on    = [google_project_service.api]
}

resource "google_service_account" "role" {
  for_each     = var.roles
  project      = var.project
  account_id   = "${var.name}-${each.key}"
  display_name = "Ichido ${each.key}"
  depends_on   = [google_project_service.api]
}

output "project" {
  description = "For the other modules. Whatever uses it waits for the APIs."
  value       = { id = var.project, number = data.google_project.this.number, region = var.region }
  depends_on  = [google_project_service.api]
}

output "accounts" {
  description = "Service account addresses, by role. Built from the account ids, so that a plan can show them."
  value       = { for role, account in google_service_account.role : role => "${account.account_id}@${var.project}.iam.gserviceaccount.com" }
}

output "repository" {
  value = google_artifact_registry_repository.images.name
}
