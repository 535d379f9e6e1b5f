// Decides between the endpoints that ask for one name.

import { isDeepStrictEqual } from "node:util";
import { failed, pending } from "../api/hold.ts";
import { describeSource } from "../api/kinds.ts";
import type { SourceRef } from "../api/status.ts";
import { zoneOf } from "../dns/names.ts";
import { standsAlone } from "../dns/record-types.ts";
import type { RecordValues } from "../dns/records.ts";
import { sameValues, uniteTargets } from "../dns/records.ts";
import { compareText } from "../dns/text.ts";
import { isUsableTtl } from "../sources/annotations.ts";
import type { Endpoint, Warning } from "../sources/source.ts";
import type { Defaults } from "./defaults.ts";
import { withDefaults } from "./defaults.ts";
import type { HeldName, PresentName } from "./desired-name.ts";
import { desiredRecords } from "./desired-name.ts";

/** What is known of the present use of a name. */
export interface Incumbent {
  /** The namespace that the name is published for. */
  readonly namespace?: string;
  readonly source?: SourceRef;
  /** That namespace has not asked for the name for the withdraw delay. */
  readonly hasLapsed?: boolean;
  /** Our records at the name, where nothing says whom they were published for. */
  readonly records?: readonly RecordValues[];
}

export type Endpoints = readonly [Endpoint, ...Endpoint[]];
type Resolved = PresentName | HeldName;

function byAge({ source: a }: Endpoint, { source: b }: Endpoint): number {
  return (
    compareText(a.createdAt, b.createdAt) ||
    compareText(a.name, b.name) ||
    compareText(a.namespace, b.namespace) ||
    compareText(a.kind, b.kind)
  );
}

/** Whether the name comes to exactly these records. */
function comesTo(name: Resolved, records: readonly RecordValues[]): boolean {
  const own = name.state === "present" ? desiredRecords(name) : [];
  return own.length > 0 && own.length === records.length && own.every((a) => records.some((b) => sameValues(a, b)));
}

/** Addresses unite, and everything else must agree. */
function uniteEntries([entry, ...others]: Endpoints, defaults: Defaults): Resolved {
  const first = withDefaults(entry, defaults);
  const all = [first, ...others.map((other) => withDefaults(other, defaults))];
  const held = all.find(({ state }) => state === "held");
  if (held || first.state === "held" || all.every((name) => comesTo(name, desiredRecords(first)))) return held ?? first;
  const present = all.filter((name) => name.state === "present");
  const targets = present.flatMap((name) => name.targets.value);
  const agree = present.every(
    ({ proxied, ttl }) => proxied.value === first.proxied.value && ttl.value === first.ttl.value,
  );
  if (agree && !targets.some(standsAlone)) {
    const origin = [...new Set(present.map((name) => name.targets.origin))].join(" and ");
    return { ...first, targets: { value: uniteTargets(targets), origin } };
  }
  const difference = agree ? "a CNAME target must stand alone" : "give them the same proxied and ttl";
  return withDefaults(
    { ...entry, hold: failed(`explicit entries for this name contradict each other; ${difference}`) },
    defaults,
  );
}

/** Explicit entries beat every object, which is told if it asked for something else. */
export function resolveEntries(entries: Endpoints, beaten: readonly Endpoint[], defaults: Defaults): Resolved {
  const name = uniteEntries(entries, defaults);
  const records = name.state === "present" ? desiredRecords(name) : [];
  const message = `${name.hostname} is set by an explicit entry of ${describeSource(entries[0].source)}, which beats a route`;
  const warnings = beaten
    .filter((endpoint) => !endpoint.hold && !comesTo(withDefaults(endpoint, defaults), records))
    .map(({ source }): Warning => ({ about: source, reason: "HostnameTaken", message }));
  return { ...name, warnings };
}

function overruled(merged: Endpoint, endpoints: readonly Endpoint[]): Warning[] {
  return endpoints.flatMap((endpoint) =>
    (["targets", "proxied", "ttl"] as const)
      .filter((field) => endpoint[field] && !isDeepStrictEqual(endpoint[field].value, merged[field]?.value))
      .map((field) => ({
        about: endpoint.source,
        reason: "SettingIgnored" as const,
        message: `${merged.hostname} takes its ${field} from an older route: ${merged[field]?.origin}`,
      })),
  );
}

/** The objects in the namespace of `oldest` speak with one voice. `ranked` has the oldest first. */
function mergeNamespace(oldest: Endpoint, ranked: readonly Endpoint[], defaults: Defaults): Resolved {
  const valid = ranked.filter(({ source, hold }) => source.namespace === oldest.source.namespace && !hold);
  const ttls = valid.flatMap(({ ttl }) => ttl ?? []);
  const merged = {
    ...(valid[0] ?? oldest),
    proxied: valid.find(({ proxied }) => proxied)?.proxied,
    ttl: ttls.find(({ value }) => isUsableTtl(value)) ?? ttls[0],
    isHttp: valid.every(({ isHttp }) => isHttp),
  };
  return { ...withDefaults(merged, defaults), warnings: overruled(merged, valid) };
}

/** A name belongs to one namespace, and only the objects there have a say. */
export function resolveObjects(endpoints: Endpoints, incumbent: Incumbent, defaults: Defaults): Resolved {
  const { namespace, source, hasLapsed, records = [] } = incumbent;
  const [first] = endpoints;
  const { hostname } = first;
  if (namespace !== undefined && !hasLapsed && endpoints.every((each) => each.source.namespace !== namespace)) {
    const hold = pending(`kept for namespace ${namespace} until that has not asked for it for the withdraw delay`);
    return { state: "held", hostname, zone: zoneOf(hostname, defaults.zones), source, hold, awaitsHandover: true };
  }
  if (endpoints.length === 1) return withDefaults(first, defaults);

  const ranked = endpoints.toSorted(byAge);
  const oldest =
    ranked.find((each) => each.source.namespace === namespace) ??
    ranked.find((each) => records.length > 0 && comesTo(mergeNamespace(each, ranked, defaults), records)) ??
    ranked[0] ??
    first;
  const name = mergeNamespace(oldest, ranked, defaults);
  const losers = ranked.filter((each) => each.source.namespace !== oldest.source.namespace);
  if (losers.length === 0) return name;
  const message = `${hostname} belongs to ${describeSource(name.source ?? oldest.source)}; routes in other namespaces do not affect its records`;
  const taken = losers.map((loser): Warning => ({ about: loser.source, reason: "HostnameTaken", message }));
  const warnings = taken.concat(name.warnings ?? []);
  return name.state === "present" ? { ...name, warnings, isContested: true } : { ...name, warnings };
}
