# sharing: several clusters serve one name. Apply this in each, with that cluster's address and priority.
# Needs secret.yaml. Replace the zone, the account ID and the address.
apiVersion: cfgate.io/v1alpha1
kind: CloudflareDNS
metadata:
  name: sharing
spec:
  zones:
    - name: example.com
  cloudflare:
    accountId: acc0acc0acc0acc0acc0acc0acc0acc0
    secretRef:
      name: example-token
  externalTarget:
    type: A
    value: 203.0.113.40
  sharing:
    group: checkout
    # The highest serves the name, and the others stand by. Equals publish all their addresses.
    priority: 100
    # To have a standby take over once this cluster's controller has been silent this long:
    # failAfter: 1m
  source:
    explicit:
      - hostname: checkout.example.com
