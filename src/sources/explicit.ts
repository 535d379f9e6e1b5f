import type { ExplicitEntry } from "../api/spec.ts";
import type { SourceRef } from "../api/status.ts";
import { groupBy } from "../dns/collections.ts";
import { normalName, parseName, zoneOf } from "../dns/names.ts";
import { parseTarget, type Target } from "../dns/records.ts";
import { type Parsed, printable } from "../dns/text.ts";
import { complete, type Defaults, outcomeOf } from "./settings.ts";
import { failed, type Setting, type Want } from "./want.ts";

const TUNNEL_DOMAIN = /\{\{\s*\.TunnelDomain\s*\}\}/;

export interface ExplicitContext {
  readonly source: SourceRef;
  readonly zones: readonly string[];
  readonly defaults: Defaults;
  readonly tunnelDomain: string | undefined;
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
    return refused("the name is in no configured zone; add its zone to spec.zones or remove the entry");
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

export function explicitNames(entries: readonly ExplicitEntry[], context: ExplicitContext): Map<string, Want> {
  const wants = entries.map((entry, index) => readEntry(entry, index, context));
  const names = new Map<string, Want>();
  for (const [hostname, same] of groupBy(wants, (want) => want.hostname)) {
    const first = same.find(({ state }) => state === "held") ?? same[0];
    if (!first) continue;
    const agree = first.state === "held" || same.every((want) => outcomeOf(want) === outcomeOf(first));
    const hold = failed("explicit entries for this name contradict each other; keep one, or make them equal");
    names.set(hostname, agree ? first : { state: "held", hostname, zone: first.zone, source: first.source, hold });
  }
  return names;
}
