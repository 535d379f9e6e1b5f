// The endpoints that a resource lists itself, in `spec.source.explicit`.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { sourceOf, zoneNames } from "../api/cloudflare-dns.ts";
import { failed } from "../api/hold.ts";
import { normalName, parseName, zoneOf } from "../dns/names.ts";
import type { Target } from "../dns/records.ts";
import { parseTarget } from "../dns/records.ts";
import type { Parsed } from "../dns/text.ts";
import { printable } from "../dns/text.ts";
import type { Endpoint, Setting } from "./source.ts";

export const TUNNEL_DOMAIN = /\{\{\s*\.TunnelDomain\s*\}\}/;

function targetOf(text: string | undefined, tunnelDomain: string | undefined): Parsed<Target> | undefined {
  if (!text?.trim()) return undefined;
  if (!TUNNEL_DOMAIN.test(text)) return parseTarget(text);
  if (tunnelDomain === undefined) return { error: "{{ .TunnelDomain }} needs spec.tunnelRef" };
  return parseTarget(text.replace(TUNNEL_DOMAIN, tunnelDomain));
}

export function explicitEndpoints(resource: CloudflareDns, tunnelDomain: string | undefined): Endpoint[] {
  const source = { ...sourceOf(resource), createdAt: "" };
  return (resource.spec.source?.explicit ?? []).map((entry, index): Endpoint => {
    const origin = `spec.source.explicit[${index}]`;
    const name = parseName(entry.hostname);
    const endpoint = { hostname: name.value ?? printable(normalName(entry.hostname)), source, isHttp: true };
    const unusable = (reason: string): Endpoint => ({ ...endpoint, hold: failed(reason), caveat: "unusable" });
    if (name.error !== undefined) return unusable(`${origin}.hostname: ${name.error}`);
    if (zoneOf(name.value, zoneNames(resource)) === undefined) {
      return unusable(
        "the name is in no configured zone; write it in full, add its zone to spec.zones, or remove the entry",
      );
    }
    const target = targetOf(entry.target, tunnelDomain);
    if (target?.error !== undefined) return { ...endpoint, hold: failed(`${origin}.target: ${target.error}`) };
    const stated = <T>(value: T | undefined): Setting<T> | undefined =>
      value === undefined ? undefined : { value, origin };
    return {
      ...endpoint,
      targets: stated(target && [target.value]),
      proxied: stated(entry.proxied),
      ttl: stated(entry.ttl),
    };
  });
}
