// What a source is: something that turns one cluster object into endpoints.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import type { Hold } from "../api/hold.ts";
import type { Kind, SourceKind, SourceObject, SourceView } from "../api/kinds.ts";
import type { SourceRef } from "../api/status.ts";
import type { Target } from "../dns/records.ts";

/** A value and, for `cfdns explain`, who stated it. */
export interface Setting<T> {
  readonly value: T;
  readonly origin: string;
}

/** One object's request for one name. What it leaves out comes from other endpoints, then from the resource. */
export interface Endpoint {
  readonly hostname: string;
  readonly source: SourceRef & { readonly createdAt: string };
  readonly targets?: Setting<readonly Target[]>;
  readonly proxied?: Setting<boolean>;
  readonly ttl?: Setting<number>;
  /** False if its traffic is of a kind that Cloudflare's proxy does not carry. */
  readonly isHttp: boolean;
  /** Set if the request cannot be met as it stands. */
  readonly hold?: Hold;
  /**
   * For a held endpoint that is no real request. `unusable`: the object cannot have this name, so it is only
   * reported. `hidden`: the object states it, but a mistake in the resource's spec hides the object.
   */
  readonly caveat?: "unusable" | "hidden";
}

/** Something that the author of `about` should hear, though it may hold up no name. */
export interface Warning {
  readonly about: SourceRef;
  readonly reason:
    | "InvalidValue"
    | "AnnotationIgnored"
    | "HostnameTaken"
    | "SettingIgnored"
    | "DeepSubdomain"
    | "TunnelNotProxied";
  readonly message: string;
}

/** What one object asks of one resource. */
export interface Reading {
  readonly endpoints: readonly Endpoint[];
  /** Set when the object may ask for more than `endpoints`: it holds the names last published for the object. */
  readonly doubt?: Hold;
  readonly warnings: readonly Warning[];
}

/** Reads objects for one resource. It is replaced whenever something that it has looked up changes. */
export interface SourceReader<T extends SourceObject = SourceObject> {
  /** A mistake in the resource's spec, which holds every withdrawal of a name that came from an object. */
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
  open(resource: CloudflareDns, view: SourceView): SourceReader<T>;
  /** For `cfdns explain`: whether the object's author may expect this name. */
  mentions(object: T, hostname: string, view: SourceView): boolean;
}

export function endpointSource({ kind, namespace, name, createdAt }: SourceObject): Endpoint["source"] {
  return { kind, namespace, name, createdAt };
}
