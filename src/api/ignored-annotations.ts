// Annotations that look meant for cfdns, and do nothing where they stand.
import { quote } from "../dns/text.ts";
import { isSlipOf } from "../dns/typos.ts";
import {
  EXTERNAL_DNS_KEY_IDS,
  EXTERNAL_DNS_NAMES,
  EXTERNAL_DNS_PLACES,
  EXTERNAL_DNS_PREFIXES,
  externalDnsKeys,
  KEYS,
  type KeyEntry,
  REGISTRY,
} from "../keys/registry.ts";

export type Carrier = "Route" | "Ingress" | "Service" | "DNSEndpoint" | "Gateway" | "ListenerSet" | "CloudflareDNS";

const [DOMAIN = ""] = KEYS.hostname.split("/");
const OWN: readonly KeyEntry[] = Object.values<KeyEntry>(REGISTRY).filter(
  ({ key, kind, perResource }) => kind === "annotation" && !perResource && key.startsWith(`${DOMAIN}/`),
);
const PROPERTIES = ["proxied", "tags"] as const;

function prefixIn(key: string): string {
  return key.slice(0, key.indexOf("/") + 1);
}

function isNearlyUnder(key: string, prefixes: readonly string[]): boolean {
  return prefixes.some((known) => isSlipOf(prefixIn(key), known));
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

/** A resource may state any prefix, so the annotations that give a name or a target count under each. */
export function looksMeantForUs(key: string): boolean {
  const name = key.slice(prefixIn(key).length);
  const givesRecords = name !== key && (name === EXTERNAL_DNS_NAMES.hostname || name === EXTERNAL_DNS_NAMES.target);
  return givesRecords || isNearlyUnder(key, EXTERNAL_DNS_PREFIXES) || keyMeantBy(key) !== undefined;
}

function readOn(carriers: readonly string[]): string {
  const nouns = carriers.map((carrier) => (carrier === "Route" ? "route" : carrier));
  const last = nouns.pop();
  return `it is read only on ${carriers[0] === "Ingress" ? "an" : "a"} ${nouns.length > 0 ? `${nouns.join(", ")} or ` : ""}${last}`;
}

function whyExternalIgnored(key: string, carrier: Carrier, prefixes: readonly string[]): string | undefined {
  const id = EXTERNAL_DNS_KEY_IDS.find((each) => externalDnsKeys(each, prefixes).includes(key));
  if (carrier === "DNSEndpoint" && PROPERTIES.some((each) => each === id))
    return "external-dns does not read it there either; put it in each item's providerSpecific";
  if (id) return EXTERNAL_DNS_PLACES[id].includes(carrier) ? undefined : readOn(EXTERNAL_DNS_PLACES[id]);
  const known = EXTERNAL_DNS_KEY_IDS.flatMap((each) => externalDnsKeys(each, prefixes));
  const meant = known.find((each) => isSlipOf(key, each));
  return meant ? `did you mean ${meant}?` : "cfdns does not support it";
}

function whyIgnored(key: string, carrier: Carrier, prefixes: readonly string[]): string | undefined {
  // Under a prefix that is not read, a key is meant for an external-dns that runs beside cfdns.
  if (isNearlyUnder(key, prefixes)) return whyExternalIgnored(key, carrier, prefixes);
  const meant = keyMeantBy(key);
  if (meant?.key === key) return meant.on.includes(carrier) ? undefined : readOn(meant.on);
  return meant && `did you mean ${meant.key}?${meant.on.includes(carrier) ? "" : ` If so, ${readOn(meant.on)}`}`;
}

/** The same for a name in a DNSEndpoint's `providerSpecific`. */
export function whyPropertyIgnored(name: string, prefixes: readonly string[]): string | undefined {
  const known = PROPERTIES.flatMap((id) => [KEYS[id], ...externalDnsKeys(id, prefixes)]);
  if (known.includes(name)) return undefined;
  const meant = known.find((key) => isSlipOf(name, key) || key.endsWith(`/${name}`));
  return meant ? `did you mean ${meant}?` : "cfdns does not support it";
}

/** One message for each such annotation. */
export function ignoredAnnotations(
  annotations: Readonly<Record<string, string>> | undefined,
  carrier: Carrier,
  prefixes: readonly string[],
): string[] {
  return Object.keys(annotations ?? {}).flatMap((key) => {
    const why = whyIgnored(key, carrier, prefixes);
    return why === undefined ? [] : `annotation ${quote(key)} has no effect: ${why}`;
  });
}
