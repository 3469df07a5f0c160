output "url" {
  value = module.cloud_run.url
}

output "config" {
  description = "The whole ichido.yaml, for running commands such as `ichido status` on your own machine."
  value       = module.common.config.text
}

output "event_topics" {
  value = module.common.event_topics
}

output "members_table" {
  value = module.common.members_table
}
