// What a source is: something that turns one cluster object into endpoints.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Hold } from "../api/hold.ts";
import type { Kind, SourceKind, SourceView } from "../api/kinds.ts";
import type { SourceObject } from "../api/source-object.ts";
import type { SourceRef } from "../api/status.ts";
import type { SetKey } from "../dns/record-sets.ts";
import { setKeyOf } from "../dns/record-sets.ts";
import type { Family } from "../dns/record-types.ts";
import { plainValue } from "../dns/record-types.ts";
import type { Target } from "../dns/records.ts";

/** A value and, for `cfdns explain`, who stated it. */
export interface Setting<T> {
  readonly value: T;
  readonly origin: string;
}

export interface Settings {
  readonly proxied?: Setting<boolean>;
  readonly ttl?: Setting<number>;
  readonly tags?: Setting<readonly string[]>;
}

/** One object's request for one record set. What it leaves out comes from other endpoints, then from the resource. */
export interface Endpoint extends Settings {
  readonly hostname: string;
  /** By default, `address`. */
  readonly family?: Family;
  readonly source: SourceRef & { readonly createdAt: string };
  readonly targets?: Setting<readonly Target[]>;
  /** Who chose the targets, which a held endpoint may lack. A Gateway's count as a load balancer's. */
  readonly targetsFrom?: "object" | "load-balancer";
  /** Set if it says nothing about the other IP family. */
  readonly speaksFor?: "A" | "AAAA";
  /** Its addresses join those that other objects of its kind and namespace give the name. */
  readonly unites?: boolean;
  /** Stands in for the zone's and the resource's `proxied`. */
  readonly proxiedByDefault?: Setting<boolean>;
  /** False if its traffic is of a kind that Cloudflare's proxy does not carry. */
  readonly isHttp: boolean;
  /** Set if the request cannot be met as it stands. */
  readonly hold?: Hold;
  /**
   * For a held endpoint that is no real request. `unusable`: the object cannot have this name, so it is only
   * reported. `hidden`: the object states it, but whether it may have the name cannot be told.
   */
  readonly caveat?: "unusable" | "hidden";
}

/** Something that the author of `about` should hear, though it may hold up no name. */
export interface Warning {
  readonly about: SourceRef;
  readonly reason:
    | "InvalidValue"
    | "NotWatched"
    | "KindNotServed"
    | "AnnotationIgnored"
    | "HostnameTaken"
    | "HostnameFiltered"
    | "SettingIgnored"
    | "TypeLeftOut"
    | "MembersDisagree"
    | "MemberDead"
    | "DeepSubdomain"
    | "TunnelNotProxied";
  readonly message: string;
}

/** What one object asks of one resource. */
export interface Reading {
  readonly endpoints: readonly Endpoint[];
  /** Set when the object may ask for more than `endpoints`: it holds the names last published for the object. */
  readonly doubt?: Hold;
  /** With `doubt`: the object chooses its own targets. */
  readonly statesTargets?: true;
  readonly warnings: readonly Warning[];
}

/** Reads objects for one resource. Apart from `hold`, it must keep nothing that it has looked up. */
export interface SourceReader<T extends SourceObject = SourceObject> {
  /** A mistake in the resource's spec, which holds every withdrawal of a name that came from this source. */
  readonly hold?: Hold;
  read(object: T): Reading;
  /** For `cfdns explain`: why the object gives no endpoint for a name that it mentions. */
  whyNot(object: T, hostname: string): string[];
}

export interface Source<T extends SourceObject = SourceObject> {
  /** The kinds whose objects it reads. */
  readonly kinds: readonly SourceKind[];
  /** The other kinds that its reader looks up. */
  readonly lookups: readonly Kind[];
  readerFor(resource: CloudflareDns, view: SourceView): SourceReader<T>;
  /** For `cfdns explain`: whether the object's author may expect this name. */
  mentions(object: T, hostname: string, view: SourceView): boolean;
}

export const NO_READING: Reading = { endpoints: [], warnings: [] };

export function setKeyOfEndpoint({ hostname, family, targets }: Endpoint): SetKey {
  const text = family === "TXT" ? targets?.value[0] : undefined;
  return setKeyOf(hostname, family, text && plainValue(text));
}

export function endpointSource({ kind, namespace, name, createdAt }: SourceObject): Endpoint["source"] {
  return { kind, namespace, name, createdAt };
}
