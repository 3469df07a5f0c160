# From the example's folder: tofu test -var-file=../test.tfvars

mock_provider "google" {
  mock_data "google_project" {
    defaults = { number = "123456789012" }
  }
  mock_resource "google_pubsub_topic" {
    defaults = { id = "projects/shop-prod/topics/mocked" }
  }
  mock_resource "google_secret_manager_secret" {
    defaults = { id = "projects/shop-prod/secrets/mocked" }
  }
}

# A mock does not stop a provisioner, which would call the real service.
variables {
  gcloud = "echo"
}

run "apply" {
  assert {
    condition     = startswith(output.config, file("ichido.yaml"))
    error_message = "The config must keep your text as it is."
  }
  assert {
    condition     = yamldecode(output.config).google.callers.audience == "https://ichido-123456789012.asia-northeast1.run.app"
    error_message = "Tokens must be checked against the service's own URL."
  }
}
