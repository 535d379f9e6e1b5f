apiVersion: v2
name: cfdns
description: Keeps Cloudflare DNS in step with Gateway API routes and CloudflareDNS manifests
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [cloudflare, dns, gateway-api]
