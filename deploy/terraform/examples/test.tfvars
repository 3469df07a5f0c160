# The inputs for the tests of both examples.

project      = "shop-prod"
image        = "asia-northeast1-docker.pkg.dev/shop-prod/ichido/ichido:1"
alert_emails = ["ops@shop.example"]
budget       = { billing_account = "000000-000000-000000", amount = 50000 }
events = {
  events    = {}
  birthdays = { campaign = "birthday", period_field = "campaign_month" }
}
event_publishers  = ["serviceAccount:shop@shop-prod.iam.gserviceaccount.com"]
audience_datasets = ["orders"]
