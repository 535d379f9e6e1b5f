# A mail domain: record sets that the resource lists itself. They live beside anyone's address records at the same name.
# Needs secret.yaml. Replace the zone, the account ID and every value with what your mail provider gives you.
apiVersion: cfgate.io/v1alpha1
kind: CloudflareDNS
metadata:
  name: mail
spec:
  zones:
    - name: example.com
  cloudflare:
    accountId: acc0acc0acc0acc0acc0acc0acc0acc0
    secretRef:
      name: example-token
  source:
    records:
      # Values are written as in a zone file. An MX set has one owner, so someone else's MX here blocks it.
      - hostname: example.com
        type: MX
        ttl: 3600
        values:
          - 10 mx1.example.net
          - 20 mx2.example.net
      # SPF. Other TXT records at the apex, such as a site verification, are left alone.
      - hostname: example.com
        type: TXT
        values:
          - v=spf1 include:spf.example.net -all
      # DKIM. Paste a long key as one value: it is split into strings of 255 bytes for you.
      - hostname: mail._domainkey.example.com
        type: TXT
        values:
          - v=DKIM1; k=rsa; p=ReplaceWithYourPublicKey
      # DMARC. Tighten p to quarantine or reject once the reports show that your own mail passes.
      - hostname: _dmarc.example.com
        type: TXT
        values:
          - v=DMARC1; p=none; rua=mailto:dmarc@example.com
      # Only the authorities listed here may issue certificates for the domain.
      - hostname: example.com
        type: CAA
        values:
          - 0 issue "letsencrypt.org"
