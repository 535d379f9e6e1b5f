// Which kinds the manifests' resources use. Most charts hold a Service or an Ingress, whose faults otherwise concern nobody.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { ALL_KINDS, type Kind } from "../api/kinds.ts";
import { watchedKinds } from "../sources/registry.ts";

export const OPTIONAL_KINDS: readonly Kind[] = ["Ingress", "Service", "DNSEndpoint"];

/** The kinds whose manifests must be sound. */
export function kindsInUse(resources: Iterable<CloudflareDns>): Kind[] {
  const used = new Set(ALL_KINDS.filter((kind) => !OPTIONAL_KINDS.includes(kind)));
  for (const resource of resources) for (const kind of watchedKinds(resource)) used.add(kind);
  return [...used];
}
