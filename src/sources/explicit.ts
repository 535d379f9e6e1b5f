import type { ExplicitEntry } from "../api/spec.ts";
import type { SourceRef } from "../api/status.ts";
import { groupBy } from "../dns/collections.ts";
import { normalName, parseName, zoneOf } from "../dns/names.ts";
import { parseTarget, type Target, uniteTargets } from "../dns/records.ts";
import { type Parsed, printable, quote } from "../dns/text.ts";
import { isSlipOf } from "../dns/typos.ts";
import { complete, type Defaults, outcomeOf } from "./settings.ts";
import { failed, pending, type Setting, type Want } from "./want.ts";

export const TUNNEL_DOMAIN = /\{\{\s*\.TunnelDomain\s*\}\}/;

export interface ExplicitContext {
  readonly source: SourceRef;
  readonly zones: readonly string[];
  readonly defaults: Defaults;
  readonly tunnelDomain: string | undefined;
  /** What each name was last published for. */
  readonly published: ReadonlyMap<string, SourceRef>;
}

function targetOf(text: string | undefined, tunnelDomain: string | undefined): Parsed<Target> | undefined {
  if (!text?.trim()) return undefined;
  if (!TUNNEL_DOMAIN.test(text)) return parseTarget(text);
  if (tunnelDomain === undefined) return { error: "{{ .TunnelDomain }} needs spec.tunnelRef" };
  return parseTarget(text.replace(TUNNEL_DOMAIN, tunnelDomain));
}

function readEntry(
  entry: ExplicitEntry,
  index: number,
  { source, zones, defaults, tunnelDomain }: ExplicitContext,
): Want {
  const origin = `spec.source.explicit[${index}]`;
  const name = parseName(entry.hostname);
  const hostname = name.value ?? printable(normalName(entry.hostname));
  const zone = name.value === undefined ? undefined : zoneOf(hostname, zones);
  const refused = (reason: string): Want => ({ state: "held", hostname, zone, source, hold: failed(reason) });
  if (name.error !== undefined) return refused(`${origin}.hostname: ${name.error}`);
  if (zone === undefined)
    return refused(
      "the name is in no configured zone; write it in full, add its zone to spec.zones, or remove the entry",
    );
  const target = targetOf(entry.target, tunnelDomain);
  if (target?.error !== undefined) return refused(`${origin}.target: ${target.error}`);
  const stated = <T>(value: T | undefined): Setting<T> | undefined =>
    value === undefined ? undefined : { value, origin };
  const settings = {
    targets: stated(target && [target.value]),
    proxied: stated(entry.proxied),
    ttl: stated(entry.ttl),
  };
  return complete({ hostname, zone, ...settings }, source, defaults);
}

/** The entries for one name: addresses unite, and everything else must agree. */
function unite(first: Want, entries: readonly Want[]): Want {
  const held = entries.find(({ state }) => state === "held");
  if (held || first.state === "held" || entries.every((want) => outcomeOf(want) === outcomeOf(first))) {
    return held ?? first;
  }
  const present = entries.filter((want) => want.state === "present");
  const targets = present.flatMap((want) => want.targets.value);
  const agree = present.every(
    ({ proxied, ttl }) => proxied.value === first.proxied.value && ttl.value === first.ttl.value,
  );
  if (agree && targets.every(({ type }) => type !== "CNAME")) {
    const origin = [...new Set(present.map((want) => want.targets.origin))].join(" and ");
    return { ...first, targets: { value: uniteTargets(targets), origin } };
  }
  const difference = agree ? "a CNAME target must stand alone" : "give them the same proxied and ttl";
  const hold = failed(`explicit entries for this name contradict each other; ${difference}`);
  return { state: "held", hostname: first.hostname, zone: first.zone, source: first.source, hold };
}

/** A slip of the fingers, a URL in place of a name, or a name without its zone. */
function mayMean(typed: string, hostname: string): boolean {
  return isSlipOf(typed, hostname) || hostname.startsWith(`${typed}.`) || typed.split(/[^\w.*-]+/).includes(hostname);
}

/** An entry that can name no record holds the published name that it may mean. */
function holdMistyped(names: Map<string, Want>, { published, zones, source }: ExplicitContext): void {
  const unusable = [...names.values()].filter(({ zone }) => zone === undefined);
  for (const [hostname, { kind }] of unusable.length > 0 ? published : []) {
    if (kind !== source.kind || names.has(hostname)) continue;
    const typo = unusable.find((want) => mayMean(want.hostname, hostname));
    if (!typo) continue;
    const hold = pending(`the explicit entry ${quote(typo.hostname)} has failed, and may be meant for this name`);
    names.set(hostname, { state: "held", hostname, zone: zoneOf(hostname, zones), source, hold, isUnasked: true });
  }
}

export function explicitNames(entries: readonly ExplicitEntry[], context: ExplicitContext): Map<string, Want> {
  const wants = entries.map((entry, index) => readEntry(entry, index, context));
  const names = new Map<string, Want>();
  for (const [hostname, same] of groupBy(wants, (want) => want.hostname)) {
    if (same[0]) names.set(hostname, unite(same[0], same));
  }
  holdMistyped(names, context);
  return names;
}
