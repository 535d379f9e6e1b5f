// What a resource wants, written again without the controller's code, to judge it by.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { type Family, type Fields, plainValueOf, type RecordSet, takesValue, typeOf } from "./sets.ts";

export const GATEWAY_ADDRESSES = ["192.0.2.1", "192.0.2.3", "2001:db8::1"];
/** No type takes it as a value. */
export const BAD_VALUE = "heritage=cfgate";

/** For each kind that asks for names: its field under `spec.source`, and its path. */
export const KINDS = {
  HTTPRoute: { field: "gatewayRoutes", plural: "httproutes" },
  Ingress: { field: "ingresses", plural: "ingresses" },
  Service: { field: "services", plural: "services" },
  DNSEndpoint: { field: "dnsEndpoints", plural: "dnsendpoints" },
} as const;
export type Kind = keyof typeof KINDS;
export const ALL_KINDS = Object.keys(KINDS) as Kind[];

interface Settings {
  proxied: boolean;
  ttl: number;
  /** Where none are stated, any will do. */
  tags?: readonly string[];
}

export type Namespace = "red" | "green" | "blue";
/** What each namespace's objects ask for. No two agree, so a record shows whose it is. */
export const NAMESPACES: Record<Namespace, Settings> = {
  red: { proxied: true, ttl: 1 },
  green: { proxied: false, ttl: 120, tags: ["cost:7", "team:green"] },
  blue: { proxied: false, ttl: 300 },
};

/** An object that asks for one name. */
export interface Asker {
  kind: Kind;
  namespace: Namespace;
  name: string;
  hostname: string;
  family: Family;
  /** A DNSEndpoint's targets, or a load balancer's addresses, of which there may be none yet. */
  values: readonly string[];
  isValid: boolean;
  createdAt: number;
}

/** What is known of a cluster's objects. */
export interface View {
  askers: readonly Asker[];
  unread: readonly Kind[];
}

/** What the entries, or one namespace, would make of a set. */
export interface Answer extends Settings {
  namespace?: Namespace;
  values: readonly string[];
  /** An object whose addresses would join these is held, so the others that are published may be its share. */
  lacksShare?: boolean;
}

/** One of the answers is to be published. */
export type Wish = { zone: string; answers: Answer[] } | "held" | undefined;

export function kindsOf({ spec }: CloudflareDns) {
  return ALL_KINDS.filter((kind) => spec.source?.[KINDS[kind].field]?.enabled);
}

export function zoneFor({ spec }: CloudflareDns, hostname: string) {
  return spec.zones
    .map(({ name }) => name)
    .sort((a, b) => b.length - a.length)
    .find((name) => hostname.endsWith(`.${name}`));
}

/** The entry of `explicit` or `records` that lists a value of the set. */
export function entryFor({ spec }: CloudflareDns, set: RecordSet) {
  const { explicit, records } = spec.source ?? {};
  const isHere = ({ hostname }: { hostname: string }) => hostname === set.hostname;
  const named = set.family === "address" ? explicit?.find(isHere) : undefined;
  if (named) return { values: [named.target ?? ""], tags: named.tags, isValid: true };
  const typed = records?.find((entry) => isHere(entry) && entry.type === set.family);
  const values = typed?.values.filter((value) => takesValue(set, value)) ?? [];
  return typed && values.length > 0
    ? { values, tags: typed.tags, isValid: !typed.values.includes(BAD_VALUE) }
    : undefined;
}

export function askersFor(resource: CloudflareDns, { askers }: View, set: RecordSet) {
  return askers.filter(
    ({ kind, hostname, family, values }) =>
      hostname === set.hostname &&
      family === set.family &&
      (family !== "TXT" || values.some((value) => takesValue(set, value))) &&
      kindsOf(resource).includes(kind),
  );
}

/** None if the object is held. */
function valuesOf({ spec }: CloudflareDns, { kind, values, isValid }: Asker, set: RecordSet) {
  if (!isValid) return [];
  if (spec.externalTarget && (kind === "HTTPRoute" || kind === "Ingress")) return [spec.externalTarget.value];
  return kind === "HTTPRoute" ? GATEWAY_ADDRESSES : values.filter((value) => takesValue(set, value));
}

function settingsOf(namespace: Namespace, family: string): Settings {
  return { ...NAMESPACES[namespace], proxied: NAMESPACES[namespace].proxied && family === "address" };
}

/** The oldest object that is not held gives the values. Load balancers of its kind add theirs, unless it has a CNAME. */
function answerOf(resource: CloudflareDns, fellows: Asker[], set: RecordSet): Answer | undefined {
  const values = (asker: Asker) => valuesOf(resource, asker, set);
  const leader = fellows
    .toSorted((a, b) => a.createdAt - b.createdAt || (a.name < b.name ? -1 : 1))
    .find((asker) => values(asker).length > 0);
  if (!leader) return undefined;
  const { kind, namespace } = leader;
  const isAlias = (asker: Asker) => values(asker).some((value) => typeOf(set.family, value) === "CNAME");
  const unites = (kind === "Service" || (kind === "Ingress" && !resource.spec.externalTarget)) && !isAlias(leader);
  const shares = unites ? fellows.filter((asker) => asker.kind === kind && !isAlias(asker)) : [leader];
  const { proxied, ttl, tags = resource.spec.defaults?.tags } = settingsOf(namespace, set.family);
  const lacksShare = shares.some((asker) => values(asker).length === 0);
  return { namespace, values: [...new Set(shares.flatMap(values))], proxied, ttl, tags, lacksShare };
}

/** A failed list of texts asks for none of them. It only keeps those that were published for it: see `Tenancy`. */
export function wishFor(resource: CloudflareDns, view: View, set: RecordSet): Wish {
  const [zone, entry] = [zoneFor(resource, set.hostname), entryFor(resource, set)];
  if (entry && zone && entry.isValid) {
    const { values, tags = resource.spec.defaults?.tags } = entry;
    return { zone, answers: [{ values, proxied: set.family === "address", ttl: 1, tags }] };
  }
  if (entry && set.family !== "TXT") return "held";
  const asking = zone ? askersFor(resource, view, set).filter(({ isValid }) => isValid || set.family !== "TXT") : [];
  if (!zone || asking.length === 0)
    return view.unread.some((kind) => kindsOf(resource).includes(kind)) ? "held" : undefined;
  const answers = Object.keys(NAMESPACES).flatMap((name) => {
    const fellows = asking.filter(({ namespace }) => namespace === name);
    return answerOf(resource, fellows, set) ?? [];
  });
  return answers.length > 0 ? { zone, answers } : "held";
}

/** Who has a request for the name that fails: a namespace and kind, or the resource. It may be meant for any set there. */
export function failuresAt(resource: CloudflareDns, { askers }: View, name: string) {
  const { explicit = [], records = [] } = resource.spec.source ?? {};
  // An entry in no zone may be a typo for another name.
  const hasFailedEntry =
    records.some(({ hostname, values }) => hostname === name && values.includes(BAD_VALUE)) ||
    [...explicit, ...records].some(({ hostname }) => !zoneFor(resource, hostname));
  return [
    ...askers.filter(
      ({ kind, hostname, isValid }) => hostname === name && !isValid && kindsOf(resource).includes(kind),
    ),
    ...(hasFailedEntry ? [{ kind: "CloudflareDNS", namespace: resource.metadata.namespace }] : []),
  ];
}

export function fits({ values, proxied, ttl, tags }: Answer, record: Fields) {
  const hasTags = !tags || tags.toSorted().join() === record.tags?.toSorted().join();
  return values.includes(plainValueOf(record)) && record.proxied === proxied && record.ttl === ttl && hasTags;
}

/** While a share is missing, addresses that would merely go are wanted too. Otherwise this is `answer` itself. */
export function keepingShare(answer: Answer, published: readonly Fields[]): Answer {
  const values = published.map(plainValueOf);
  const shrinks = values.length > answer.values.length && answer.values.every((value) => values.includes(value));
  return answer.lacksShare && shrinks ? { ...answer, values } : answer;
}

/** The namespace that a record was written for, as its TTL shows. */
export function namespaceShownBy(record: Fields) {
  return (Object.keys(NAMESPACES) as Namespace[]).find((namespace) => NAMESPACES[namespace].ttl === record.ttl);
}

export function mayDelete({ spec }: CloudflareDns) {
  return spec.policy === "sync" && spec.cleanupPolicy?.deleteOnRouteRemoval !== false;
}

export function leavesRecords({ metadata, spec }: CloudflareDns) {
  return spec.policy !== "sync" || metadata.annotations?.["cfgate.io/deletion-policy"] === "orphan";
}
