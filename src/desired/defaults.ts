// Completes an endpoint with the resource's defaults, and stops what Cloudflare is sure to refuse.

import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { zoneNames } from "../api/cloudflare-dns.ts";
import type { Hold } from "../api/hold.ts";
import { failed } from "../api/hold.ts";
import { MAX_NAME_LENGTH, normalName, zoneOf } from "../dns/names.ts";
import { rulesFor } from "../dns/record-types.ts";
import { AUTO_TTL, isTunnel, parseTarget, type Target } from "../dns/records.ts";
import { type Parsed, quote } from "../dns/text.ts";
import { isUsableTtl, TTL_ADVICE } from "../sources/annotations.ts";
import type { Endpoint, Setting } from "../sources/source.ts";
import type { HeldName, PresentName } from "./desired-name.ts";
import { desiredRecords } from "./desired-name.ts";

export interface Defaults {
  readonly zones: readonly string[];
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
    zones: zoneNames(resource),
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

function certainRefusal(desired: PresentName, claimOverhead: number): string | undefined {
  const { hostname, ttl } = desired;
  if (hostname.length + claimOverhead > MAX_NAME_LENGTH) {
    return `the name of its ownership claim would be longer than ${MAX_NAME_LENGTH} characters; shorten the hostname`;
  }
  if (!isUsableTtl(ttl.value)) return `${ttl.origin}: ${ttl.value} seconds is not a TTL: ${TTL_ADVICE}`;
  return desiredRecords(desired)
    .map((record) => rulesFor(record.type)?.refusal(record))
    .find(Boolean);
}

function proxiedByDefault(hostname: string, zone: string, defaults: Defaults, isProxiable: boolean): Setting<boolean> {
  if (!isProxiable) return NOT_HTTP;
  if (/(?:^|\.)_/.test(hostname)) return UNDERSCORE;
  return defaults.proxiedByZone.get(zone) ?? defaults.proxied;
}

export function withDefaults(endpoint: Endpoint, defaults: Defaults): PresentName | HeldName {
  const { hostname, source } = endpoint;
  const zone = zoneOf(hostname, defaults.zones);
  const held = (hold: Hold): HeldName => ({ state: "held", hostname, zone, source, hold });
  if (endpoint.hold) return held(endpoint.hold);
  const targets = endpoint.targets ?? defaults.targets.value;
  if (!targets || zone === undefined)
    return held(failed(defaults.targets.error ?? "the name is in no configured zone"));
  const isProxiable = endpoint.isHttp || targets.value.some(isTunnel);
  const proxied = endpoint.proxied ?? proxiedByDefault(hostname, zone, defaults, isProxiable);
  const ttl = proxied.value ? PROXIED_TTL : (endpoint.ttl ?? defaults.ttl);
  const desired: PresentName = { state: "present", hostname, zone, source, targets, proxied, ttl };
  const refusal = certainRefusal(desired, defaults.claimOverhead);
  return refusal === undefined ? desired : held(failed(refusal));
}
