// A member's API server. It has a CloudflareTunnel that no operator runs, so the tunnel must be looked up.
import type { CloudflareDns } from "../../../src/api/cloudflare-dns.ts";
import { Cluster } from "../cluster.ts";

export const RESOURCE = "main";

export class MemberCluster extends Cluster {
  /** Hears of each patch of the controller's that is stored. */
  onPatched: (before: CloudflareDns, after: CloudflareDns) => void = () => {};

  override list(plural: string): ReturnType<Cluster["list"]> {
    const listing = super.list(plural);
    if (plural !== "cloudflaretunnels") return listing;
    const metadata = { name: RESOURCE, namespace: "dns", uid: "tunnel", resourceVersion: "0", generation: 1 };
    return Object.assign(listing, { items: [{ metadata, spec: { tunnel: { name: this.name } } }] });
  }

  override patch(base: CloudflareDns, patch: object) {
    const result = super.patch(base, patch);
    if (!(result instanceof Error)) this.onPatched(base, result);
    return result;
  }
}
