// The endpoints that cluster objects give one resource, by name, kept up to date one change at a time.

import { isDeepStrictEqual } from "node:util";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { zoneNames } from "../api/cloudflare-dns.ts";
import type { Hold } from "../api/hold.ts";
import type { ClusterChange, ClusterView, SourceObject } from "../api/kinds.ts";
import { describeSource, isSourceObject, plainSource } from "../api/kinds.ts";
import type { SourceRef } from "../api/status.ts";
import { setOrDelete } from "../dns/collections.ts";
import { zoneOf } from "../dns/names.ts";
import { enabledSources, objectsOf } from "../sources/registry.ts";
import type { Endpoint, Reading, Source, SourceReader, Warning } from "../sources/source.ts";
import { TrackedView } from "./tracked-view.ts";

interface OpenSource {
  readonly source: Source;
  readonly tracked: TrackedView;
  readonly reader: SourceReader;
}

interface IndexedReading extends Reading {
  /** So that an object which is made again counts as changed. */
  readonly uid: string;
}

const NONE: readonly never[] = [];

/** Endpoints outside the resource's zones are dropped, and a fault of the object becomes a Warning on it. */
function toIndexed(object: SourceObject, reading: Reading, zones: readonly string[]): IndexedReading | undefined {
  const { doubt } = reading;
  const endpoints = reading.endpoints.filter(({ hostname }) => zoneOf(hostname, zones) !== undefined);
  const fault = [doubt, ...endpoints.map(({ hold }) => hold)].find((hold) => hold?.status === "Failed");
  const isUntold = fault && !reading.warnings.some(({ message }) => message === fault.reason);
  const warnings: readonly Warning[] = isUntold
    ? [{ about: plainSource(object), reason: "InvalidValue", message: fault.reason }, ...reading.warnings]
    : reading.warnings;
  if (endpoints.length === 0 && !doubt && warnings.length === 0) return undefined;
  return { uid: object.uid, endpoints, doubt, warnings: warnings.length > 0 ? warnings : NONE };
}

export class EndpointIndex {
  readonly #resource: CloudflareDns;
  readonly #zones: readonly string[];
  readonly #view: ClusterView;
  readonly #sources: OpenSource[];
  /** These three are by `describeSource`, and have only the objects that have something to say. */
  readonly #readings = new Map<string, IndexedReading>();
  readonly #doubts = new Map<string, Hold>();
  readonly #warnings = new Map<string, readonly Warning[]>();
  readonly #byName = new Map<string, readonly Endpoint[]>();
  #firstInDoubt: string | undefined;
  #dirtyNames = new Set<string>();
  #dirtyObjects = new Map<string, SourceRef>();

  /** The maps of `view` must be live: each change to them is then passed to `apply`. */
  constructor(resource: CloudflareDns, view: ClusterView) {
    this.#resource = resource;
    this.#zones = zoneNames(resource);
    this.#view = view;
    this.#sources = enabledSources(resource).map((source) => this.#open(source));
    for (const { source, reader } of this.#sources) {
      for (const object of objectsOf(source, view)) this.#store(describeSource(object), this.#read(reader, object));
    }
  }

  get hostnames(): Iterable<string> {
    return this.#byName.keys();
  }

  /** A mistake in the resource's spec that a source has found. */
  get specHold(): Hold | undefined {
    return this.#sources.find(({ reader }) => reader.hold)?.reader.hold;
  }

  /** One object whose names cannot all be read, chosen stably. */
  get firstInDoubt(): string | undefined {
    if (this.#doubts.size > 0) this.#firstInDoubt ??= [...this.#doubts.keys()].sort()[0];
    return this.#firstInDoubt;
  }

  get dirtyNames(): ReadonlySet<string> {
    return this.#dirtyNames;
  }

  *warnings(): Generator<Warning> {
    for (const warnings of this.#warnings.values()) yield* warnings;
  }

  endpointsFor(hostname: string): readonly Endpoint[] {
    return this.#byName.get(hostname) ?? NONE;
  }

  readingOf(object: SourceRef): Reading | undefined {
    return this.#readings.get(describeSource(object));
  }

  /** Returns the names that the changed objects asked for before, or undefined if the change makes no difference. */
  apply(change: ClusterChange): string[] | undefined {
    let before: string[] | undefined;
    const update = (object: SourceObject, reading: IndexedReading | undefined): void => {
      const asked = this.#update(object, reading);
      if (!asked) return;
      before ??= [];
      before.push(...asked);
    };
    for (const [index, open] of this.#sources.entries()) {
      const { source } = open;
      const object = change.after ?? change.before;
      if (isSourceObject(object) && source.kinds.includes(object.kind)) {
        update(object, change.after && this.#read(open.reader, object));
      }
      if (!open.tracked.wasLookedUp(change)) continue;
      const reopened = this.#open(source);
      this.#sources[index] = reopened;
      if (!isDeepStrictEqual(reopened.reader.hold, open.reader.hold)) before ??= [];
      for (const each of objectsOf(source, this.#view)) update(each, this.#read(reopened.reader, each));
    }
    return before;
  }

  /** The names whose endpoints have changed since this was last called. */
  takeDirtyNames(): ReadonlySet<string> {
    const names = this.#dirtyNames;
    this.#dirtyNames = new Set();
    return names;
  }

  /** The objects whose readings have changed since this was last called. */
  takeDirtyObjects(): Iterable<SourceRef> {
    const objects = this.#dirtyObjects;
    this.#dirtyObjects = new Map();
    return objects.values();
  }

  #open(source: Source): OpenSource {
    const tracked = new TrackedView(this.#view);
    return { source, tracked, reader: source.open(this.#resource, tracked.view) };
  }

  #read(reader: SourceReader, object: SourceObject): IndexedReading | undefined {
    return toIndexed(object, reader.read(object), this.#zones);
  }

  #update(object: SourceObject, reading: IndexedReading | undefined): string[] | undefined {
    const key = describeSource(object);
    const earlier = this.#readings.get(key);
    if (isDeepStrictEqual(earlier, reading)) return undefined;
    for (const endpoint of earlier?.endpoints ?? NONE) {
      const others = this.endpointsFor(endpoint.hostname).filter((other) => other !== endpoint);
      setOrDelete(this.#byName, endpoint.hostname, others.length > 0 ? others : undefined);
    }
    this.#store(key, reading);
    const before = (earlier?.endpoints ?? NONE).map(({ hostname }) => hostname);
    for (const hostname of before) this.#dirtyNames.add(hostname);
    for (const { hostname } of reading?.endpoints ?? NONE) this.#dirtyNames.add(hostname);
    this.#dirtyObjects.set(key, plainSource(object));
    return before;
  }

  #store(key: string, reading: IndexedReading | undefined): void {
    if (this.#doubts.has(key) !== (reading?.doubt !== undefined)) this.#firstInDoubt = undefined;
    setOrDelete(this.#readings, key, reading);
    setOrDelete(this.#doubts, key, reading?.doubt);
    setOrDelete(this.#warnings, key, reading?.warnings.length ? reading.warnings : undefined);
    for (const endpoint of reading?.endpoints ?? NONE) {
      this.#byName.set(endpoint.hostname, this.endpointsFor(endpoint.hostname).concat(endpoint));
    }
  }
}
