// Warnings about things that hold up no name.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { ignoredAnnotations } from "../api/ignored-annotations.ts";
import { valueAt } from "../api/metadata.ts";
import { isDeep } from "../dns/names.ts";
import { isTunnel } from "../dns/records.ts";
import { KEYS } from "../keys/registry.ts";
import { parseBoolean } from "./annotations.ts";
import { sourceOf } from "./scope.ts";
import type { Want, Warning } from "./want.ts";

export function advise(names: Iterable<Want>, resource: CloudflareDns): Warning[] {
  const { annotations } = resource.metadata;
  const self = sourceOf(resource);
  const warnings = ignoredAnnotations(annotations, "CloudflareDNS", true).map(
    (message): Warning => ({ about: self, reason: "AnnotationIgnored", message }),
  );
  const { value: allowDeep, error } = parseBoolean(valueAt(annotations, KEYS.allowDeepSubdomains) ?? "false");
  if (error !== undefined) {
    warnings.push({ about: self, reason: "InvalidValue", message: `annotation ${KEYS.allowDeepSubdomains}: ${error}` });
  }
  for (const want of names) {
    if (want.state === "held") continue;
    const { hostname, zone, source: about } = want;
    if (want.proxied.value && !allowDeep && isDeep(hostname, zone)) {
      const message = `${hostname} is proxied and more than one label below ${zone}, so Universal SSL does not cover it. If a certificate does, annotate the CloudflareDNS with ${KEYS.allowDeepSubdomains}=true`;
      warnings.push({ about, reason: "DeepSubdomain", message });
    }
    if (!want.proxied.value && want.targets.value.some(isTunnel)) {
      const message = `${hostname} points at a tunnel but is unproxied (${want.proxied.origin}), so it will not resolve`;
      warnings.push({ about, reason: "TunnelNotProxied", message });
    }
  }
  return warnings;
}
