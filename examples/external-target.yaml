# externalTarget: every name points at one fixed address or hostname, such as a load balancer's.
# Needs secret.yaml. Replace the zone, the account ID, the address and the Gateway's class.
apiVersion: cfgate.io/v1alpha1
kind: CloudflareDNS
metadata:
  name: external-target
spec:
  zones:
    - name: example.com
  cloudflare:
    accountId: acc0acc0acc0acc0acc0acc0acc0acc0
    secretRef:
      name: example-token
  externalTarget:
    type: A
    value: 203.0.113.10
  source:
    gatewayRoutes:
      # Without gatewayRefs, the routes of every Gateway in the cluster would count.
      gatewayRefs:
        - name: edge
    # Names that no route asks for. An entry can have its own target and settings.
    explicit:
      - hostname: status.example.com
        target: status.example.net
        proxied: false
        ttl: 300
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: example
  listeners:
    - name: http
      protocol: HTTP
      port: 80
---
# Publishes www.example.com, proxied, which is the default.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: www
spec:
  parentRefs:
    - name: edge
  hostnames:
    - www.example.com
  rules:
    - backendRefs:
        - name: www
          port: 8080
