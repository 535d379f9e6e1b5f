// Annotations that look meant for cfdns, and do nothing where they stand.
import { quote } from "../dns/text.ts";
import { isSlipOf } from "../dns/typos.ts";
import {
  EXTERNAL_DNS_KEYS,
  EXTERNAL_DNS_PLACES,
  EXTERNAL_DNS_PREFIXES,
  KEYS,
  type KeyEntry,
  REGISTRY,
} from "../keys/registry.ts";

export type Carrier = "Route" | "Ingress" | "Service" | "DNSEndpoint" | "Gateway" | "ListenerSet" | "CloudflareDNS";

const [DOMAIN = ""] = KEYS.hostname.split("/");
const OWN: readonly KeyEntry[] = Object.values<KeyEntry>(REGISTRY).filter(
  ({ key, kind, perResource }) => kind === "annotation" && !perResource && key.startsWith(`${DOMAIN}/`),
);
const EXTERNAL_CARRIERS = new Map(
  Object.entries(EXTERNAL_DNS_KEYS).flatMap(([id, keys]) =>
    keys.map((key) => [key, EXTERNAL_DNS_PLACES[id as keyof typeof EXTERNAL_DNS_KEYS]] as const),
  ),
);

function isExternalDns(key: string): boolean {
  const prefix = key.slice(0, key.indexOf("/") + 1);
  return EXTERNAL_DNS_PREFIXES.some((known) => isSlipOf(prefix, known));
}

/** The key of cfdns that `key` is, or is a near miss of. cfgate's own keys share the domain, and match none. */
export function keyMeantBy(key: string): KeyEntry | undefined {
  const [domain = "", name] = key.toLowerCase().split("/");
  if (name === undefined || !(isSlipOf(domain, DOMAIN) || /^cfdns\b/.test(domain))) return undefined;
  const nameOf = (entry: KeyEntry): string => entry.key.slice(DOMAIN.length + 1);
  return (
    OWN.find((entry) => name === nameOf(entry)) ??
    OWN.find((entry) => isSlipOf(name, nameOf(entry))) ??
    OWN.find((entry) => nameOf(entry).endsWith(`-${name}`) || nameOf(entry).startsWith(`${name}-`))
  );
}

export function looksMeantForUs(key: string): boolean {
  return isExternalDns(key) || keyMeantBy(key) !== undefined;
}

function readOn(carriers: readonly string[]): string {
  const nouns = carriers.map((carrier) => (carrier === "Route" ? "route" : carrier));
  const last = nouns.pop();
  return `it is read only on ${carriers[0] === "Ingress" ? "an" : "a"} ${nouns.length > 0 ? `${nouns.join(", ")} or ` : ""}${last}`;
}

function whyIgnored(key: string, carrier: Carrier, externalDns: boolean): string | undefined {
  if (isExternalDns(key)) {
    // Without the option, they are meant for an external-dns that runs beside cfdns.
    if (!externalDns) return undefined;
    const home = EXTERNAL_CARRIERS.get(key);
    if (home) return home.includes(carrier) ? undefined : readOn(home);
    const meant = [...EXTERNAL_CARRIERS.keys()].find((known) => isSlipOf(key, known));
    return meant ? `did you mean ${meant}?` : "cfdns does not support it";
  }
  const meant = keyMeantBy(key);
  if (meant?.key === key) return meant.on.includes(carrier) ? undefined : readOn(meant.on);
  return meant && `did you mean ${meant.key}?${meant.on.includes(carrier) ? "" : ` If so, ${readOn(meant.on)}`}`;
}

/** The same for a name in a DNSEndpoint's `providerSpecific`. */
export function whyPropertyIgnored(name: string): string | undefined {
  const known: readonly string[] = [KEYS.proxied, KEYS.tags, ...EXTERNAL_DNS_KEYS.proxied, ...EXTERNAL_DNS_KEYS.tags];
  if (known.includes(name)) return undefined;
  const meant = known.find((key) => isSlipOf(name, key) || key.endsWith(`/${name}`));
  return meant ? `did you mean ${meant}?` : "cfdns does not support it";
}

/** One message for each such annotation. */
export function ignoredAnnotations(
  annotations: Readonly<Record<string, string>> | undefined,
  carrier: Carrier,
  externalDns: boolean,
): string[] {
  return Object.keys(annotations ?? {}).flatMap((key) => {
    const why = whyIgnored(key, carrier, externalDns);
    return why === undefined ? [] : `annotation ${quote(key)} has no effect: ${why}`;
  });
}
