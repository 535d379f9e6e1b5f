# The API token that the other examples share. It needs Zone: Read and DNS: Edit on the zone,
# and for tunnel.yaml also Cloudflare Tunnel: Read on the account.
apiVersion: v1
kind: Secret
metadata:
  name: example-token
stringData:
  CLOUDFLARE_API_TOKEN: replace-with-your-api-token
