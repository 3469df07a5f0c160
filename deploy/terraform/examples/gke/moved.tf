# A state from an earlier release has these modules at the top level. Without these blocks, they would be destroyed.

moved {
  from = module.pubsub
  to   = module.common.module.pubsub
}

moved {
  from = module.audience
  to   = module.common.module.audience
}

moved {
  from = module.alerts
  to   = module.common.module.alerts
}
