# tunnelRef: every name is a CNAME to a Cloudflare Tunnel. cfdns does not create, configure or run the tunnel.
# Needs secret.yaml. Replace the zone, the account ID, the tunnel's name and the Gateway's class.
apiVersion: cfgate.io/v1alpha1
kind: CloudflareDNS
metadata:
  name: tunnel
spec:
  zones:
    - name: example.com
  # With no cloudflare block here, the tunnel's account and token are used.
  tunnelRef:
    name: office
  source:
    gatewayRoutes:
      enabled: true
---
apiVersion: cfgate.io/v1alpha1
kind: CloudflareTunnel
metadata:
  name: office
spec:
  # A tunnel that exists in the account. It is looked up by this name unless an operator sets status.tunnelDomain.
  tunnel:
    name: office
  cloudflare:
    accountId: acc0acc0acc0acc0acc0acc0acc0acc0
    secretRef:
      name: example-token
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: office
  annotations:
    # Makes this Gateway's routes count for the tunnel.
    cfgate.io/tunnel-ref: office
spec:
  gatewayClassName: example
  listeners:
    - name: http
      protocol: HTTP
      port: 80
---
# Publishes wiki.example.com. Leave it proxied: a tunnel is reached only through Cloudflare's proxy.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: wiki
spec:
  parentRefs:
    - name: office
  hostnames:
    - wiki.example.com
  rules:
    - backendRefs:
        - name: wiki
          port: 8080
