# Ingresses and Services: each name points at its object's load balancer, and follows it when its address changes.
# Needs secret.yaml. Replace the zone, the account ID and the Ingress class.
apiVersion: cfgate.io/v1alpha1
kind: CloudflareDNS
metadata:
  name: ingress
spec:
  zones:
    - name: example.com
  cloudflare:
    accountId: acc0acc0acc0acc0acc0acc0acc0acc0
    secretRef:
      name: example-token
  source:
    ingresses:
      # Without ingressClassNames, every Ingress in the cluster would count, internal ones too.
      ingressClassNames:
        - public
    # Only Services with a hostname annotation count.
    services: {}
    # No listener bounds the names that an Ingress or a Service may ask for. This keeps them off the apex.
    hostnameFilter:
      include:
        - "*.example.com"
---
# Publishes store.example.com, proxied, once the Ingress controller has put an address in the status.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: store
spec:
  ingressClassName: public
  rules:
    - host: store.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: store
                port:
                  number: 8080
---
# Publishes mqtt.example.com once it has an address. A Service is unproxied by default, as it may not speak HTTP.
apiVersion: v1
kind: Service
metadata:
  name: mqtt
  annotations:
    cfgate.io/hostname: mqtt.example.com
spec:
  type: LoadBalancer
  selector:
    app: mqtt
  ports:
    - port: 8883
