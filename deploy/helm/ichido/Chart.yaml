apiVersion: v2
name: ichido
description: Give each member of a shop a coupon, and tell them about it, once.
version: 0.1.0
appVersion: 0.1.0
# The preStop sleep action needs this version.
kubeVersion: ">=1.30.0-0"
