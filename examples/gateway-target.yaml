# gatewayTarget: each route's names point at its Gateway, and follow it when its addresses change.
# Needs secret.yaml. Replace the zone, the account ID, the addresses and the Gateway's class.
apiVersion: cfgate.io/v1alpha1
kind: CloudflareDNS
metadata:
  name: gateway-target
spec:
  zones:
    - name: example.com
  cloudflare:
    accountId: acc0acc0acc0acc0acc0acc0acc0acc0
    secretRef:
      name: example-token
  gatewayTarget: {}
  source:
    gatewayRoutes:
      # Required in this mode, since whoever can edit these Gateways chooses where the names point.
      gatewayRefs:
        - name: public
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: public
  annotations:
    # For a Gateway behind NAT. Remove it to use the addresses in the Gateway's status.
    cfgate.io/target: 198.51.100.20, 2001:db8::20
spec:
  gatewayClassName: example
  listeners:
    - name: http
      protocol: HTTP
      port: 80
      # A route's names outside this pattern are not published.
      hostname: "*.example.com"
---
# Publishes an A and an AAAA record for api.example.com, unproxied and with a TTL of 300 seconds.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: api
  annotations:
    cfgate.io/cloudflare-proxied: "false"
    cfgate.io/ttl: 5m
spec:
  parentRefs:
    - name: public
  hostnames:
    - api.example.com
  rules:
    - backendRefs:
        - name: api
          port: 8080
