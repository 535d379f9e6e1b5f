// Completes what was asked for with the resource's defaults, and stops what Cloudflare is sure to refuse.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { SourceRef } from "../api/status.ts";
import { MAX_NAME_LENGTH, normalName } from "../dns/names.ts";
import { AUTO_TTL, isTunnel, parseTarget, type RecordValues, type Target } from "../dns/records.ts";
import { type Parsed, quote } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { isUsableTtl, TTL_ADVICE } from "./annotations.ts";
import type { AskedName } from "./routes.ts";
import { failed, type Hold, type PresentName, type Setting, type Want } from "./want.ts";

export interface Defaults {
  readonly targets: Parsed<Setting<readonly Target[]>>;
  readonly proxiedByZone: ReadonlyMap<string, Setting<boolean>>;
  readonly proxied: Setting<boolean>;
  readonly ttl: Setting<number>;
  /** Characters that a claim adds to its name; 0 when no claims are written. */
  readonly claimOverhead: number;
}

const PROXIED_TTL: Setting<number> = { value: AUTO_TTL, origin: "a proxied record's TTL is always auto" };
const UNDERSCORE: Setting<boolean> = { value: false, origin: "a name with an underscore label is no website" };
const NOT_HTTP: Setting<boolean> = { value: false, origin: "Cloudflare's proxy carries only HTTP" };

/** The one target of `externalTarget` or `tunnelRef`; `gatewayTarget` has none. */
export function resourceTarget({ spec }: CloudflareDns, tunnelDomain: string | undefined): Parsed<Target> | undefined {
  if (tunnelDomain !== undefined) return parseTarget(tunnelDomain);
  if (!spec.externalTarget) return undefined;
  const { type, value } = spec.externalTarget;
  const target = parseTarget(value);
  if (target.error !== undefined) return { error: `spec.externalTarget.value: ${target.error}` };
  if (target.value.type === type) return target;
  return {
    error: `spec.externalTarget.type is ${type}, but the value ${quote(value)} needs type ${target.value.type}`,
  };
}

export function defaultsOf(resource: CloudflareDns, tunnelDomain: string | undefined, prefix: string): Defaults {
  const { spec } = resource;
  const target = resourceTarget(resource, tunnelDomain) ?? {
    error: "with gatewayTarget, an explicit entry needs its own target",
  };
  const origin = spec.defaults ? "spec.defaults" : "the default";
  const zones = spec.zones.flatMap(({ name, proxied }) =>
    proxied === undefined ? [] : [[normalName(name), { value: proxied, origin: "spec.zones" }] as const],
  );
  return {
    targets:
      target.error === undefined
        ? { value: { value: [target.value], origin: spec.tunnelRef ? "spec.tunnelRef" : "spec.externalTarget" } }
        : target,
    proxiedByZone: new Map(zones.reverse()),
    proxied: { value: spec.defaults?.proxied ?? true, origin },
    ttl: { value: spec.defaults?.ttl ?? AUTO_TTL, origin },
    claimOverhead: spec.ownership?.txtRecord?.enabled === false ? 0 : prefix.length + 1,
  };
}

function certainRefusal({ hostname, targets, proxied, ttl }: PresentName, claimOverhead: number): string | undefined {
  if (hostname.length + claimOverhead > MAX_NAME_LENGTH) {
    return `the name of its ownership claim would be longer than ${MAX_NAME_LENGTH} characters; shorten the hostname`;
  }
  if (!isUsableTtl(ttl.value)) return `${ttl.origin}: ${ttl.value} seconds is not a TTL: ${TTL_ADVICE}`;
  for (const { content, isPrivate } of targets.value) {
    if (content === hostname) return "a CNAME cannot point at itself; change the target or the hostname";
    if (isPrivate && proxied.value) {
      return `Cloudflare cannot proxy the private address ${content}; set proxied to false (on a route, with ${KEYS.proxied})`;
    }
  }
  return undefined;
}

function proxiedByDefault({ hostname, zone }: AskedName, defaults: Defaults, isProxiable: boolean): Setting<boolean> {
  if (!isProxiable) return NOT_HTTP;
  if (/(?:^|\.)_/.test(hostname)) return UNDERSCORE;
  return defaults.proxiedByZone.get(zone) ?? defaults.proxied;
}

export function complete(asked: AskedName, source: SourceRef, defaults: Defaults, httpOnly = true): Want {
  const { hostname, zone } = asked;
  const held = (hold: Hold): Want => ({ state: "held", hostname, zone, source, hold, isUnasked: asked.isUnasked });
  if (asked.hold) return held(asked.hold);
  const targets = asked.targets ?? defaults.targets.value;
  if (!targets) return held(failed(defaults.targets.error ?? ""));
  const proxied = asked.proxied ?? proxiedByDefault(asked, defaults, httpOnly || targets.value.some(isTunnel));
  const ttl = proxied.value ? PROXIED_TTL : (asked.ttl ?? defaults.ttl);
  const want: PresentName = { state: "present", hostname, zone, source, targets, proxied, ttl };
  const refusal = certainRefusal(want, defaults.claimOverhead);
  return refusal === undefined ? want : held(failed(refusal));
}

export function wantedRecords({ hostname: name, targets, proxied, ttl }: PresentName): RecordValues[] {
  return targets.value.map(({ type, content }) => ({ type, name, content, proxied: proxied.value, ttl: ttl.value }));
}

/** What a want comes to, for telling whether two of them agree. */
export function outcomeOf(want: Want): string {
  if (want.state === "held") return want.hold.reason;
  return JSON.stringify([want.targets.value, want.proxied.value, want.ttl.value]);
}
