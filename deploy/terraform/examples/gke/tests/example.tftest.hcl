# From the example's folder: tofu test -var-file=../test.tfvars

mock_provider "google" {
  mock_data "google_project" {
    defaults = { number = "123456789012" }
  }
  mock_resource "google_pubsub_topic" {
    defaults = { id = "projects/shop-prod/topics/mocked" }
  }
  mock_resource "google_compute_network" {
    defaults = { id = "projects/shop-prod/global/networks/ichido" }
  }
  mock_resource "google_sql_database_instance" {
    defaults = { private_ip_address = "10.20.0.3" }
  }
}

variables {
  database_password = "a-password-for-this-test"
  argo              = true
}

run "apply" {
  assert {
    condition     = startswith(yamldecode(output.helm_values).config, file("ichido.yaml"))
    error_message = "The config must keep your text as it is."
  }
  assert {
    condition     = !strcontains(output.helm_values, var.database_password)
    error_message = "The password must stay out of the chart's values."
  }
  assert {
    condition     = strcontains(output.database_secret, "@10.20.0.3:5432/ichido?")
    error_message = "The ledger must be reached at its private address."
  }
}
