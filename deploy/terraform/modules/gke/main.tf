# An Autopilot cluster with private nodes, on a network of its own.

resource "google_compute_network" "this" {
  project                 = var.project.id
  name                    = var.name
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "nodes" {
  project                  = var.project.id
  region                   = var.project.region
  name                     = var.name
  network                  = google_compute_network.this.id
  ip_cidr_range            = "10.10.0.0/20"
  private_ip_google_access = true
}

resource "google_compute_router" "this" {
  project = var.project.id
  region  = var.project.region
  name    = var.name
  network = google_compute_network.this.id
}

resource "google_compute_router_nat" "to_providers" {
  project                            = var.project.id
  region                             = var.project.region
  name                               = var.name
  router                             = google_compute_router.this.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"

  # The default of 64 ports per node is too few for one worker's connections to one provider.
  enable_dynamic_port_allocation      = true
  enable_endpoint_independent_mapping = false
  min_ports_per_vm                    = 2048
}

resource "google_project_iam_member" "node" {
  project = var.project.id
  role    = "roles/container.defaultNodeServiceAccount"
  member  = "serviceAccount:${var.node_account}"
}

resource "google_artifact_registry_repository_iam_member" "node" {
  project    = var.project.id
  location   = var.project.region
  repository = var.repository
  role       = "roles/artifactregistry.reader"
  member     = "serviceAccount:${var.node_account}"
}

resource "google_container_cluster" "this" {
  project          = var.project.id
  location         = var.project.region
  name             = var.name
  enable_autopilot = true
  network          = google_compute_network.this.id
  subnetwork       = google_compute_subnetwork.nodes.id

  ip_allocation_policy {}
  private_cluster_config {
    enable_private_nodes = true
  }
  # The control plane has a DNS endpoint that IAM protects, and no IP endpoint.
  control_plane_endpoints_config {
    dns_endpoint_config {
      allow_external_traffic = true
    }
    ip_endpoints_config {
      enabled = false
    }
  }
  cluster_autoscaling {
    auto_provisioning_defaults {
      service_account = var.node_account
      oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]
    }
  }
  depends_on = [google_project_iam_member.node]
}

# The identity pool does not exist until the cluster is created.
resource "google_service_account_iam_member" "workload" {
  for_each           = var.identities
  service_account_id = "projects/${var.project.id}/serviceAccounts/${each.value}"
  role               = "roles/iam.workloadIdentityUser"
  member             = "serviceAccount:${var.project.id}.svc.id.goog[${var.namespace}/${each.key}]"
  depends_on         = [google_container_cluster.this]
}

resource "google_project_iam_member" "keda" {
  project    = var.project.id
  role       = "roles/monitoring.viewer"
  member     = "principal://iam.googleapis.com/projects/${var.project.number}/locations/global/workloadIdentityPools/${var.project.id}.svc.id.goog/subject/ns/keda/sa/keda-operator"
  depends_on = [google_container_cluster.this]
}

output "network" {
  value = google_compute_network.this.id
}
