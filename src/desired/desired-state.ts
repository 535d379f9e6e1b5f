// What one resource wants, name by name: explicit entries, then the endpoints of objects, then what must be presumed.

import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { isDeleted } from "../api/cloudflare-dns.ts";
import type { Hold } from "../api/hold.ts";
import type { ClusterView } from "../api/kinds.ts";
import { isSameSource } from "../api/kinds.ts";
import type { SourceRef } from "../api/status.ts";
import { groupBy } from "../dns/collections.ts";
import { zoneOf } from "../dns/names.ts";
import type { ClaimSource } from "../ownership/markers.ts";
import type { Published } from "../ownership/published.ts";
import { explicitEndpoints } from "../sources/explicit.ts";
import { enabledSources } from "../sources/registry.ts";
import type { Endpoint, Warning } from "../sources/source.ts";
import { adviceOnName, adviceOnResource } from "./advice.ts";
import type { Defaults } from "./defaults.ts";
import { defaultsOf } from "./defaults.ts";
import type { DesiredName } from "./desired-name.ts";
import { EndpointIndex } from "./endpoint-index.ts";
import type { Endpoints } from "./precedence.ts";
import { resolveEntries, resolveObjects } from "./precedence.ts";
import type { SourceLog } from "./source-log.ts";
import type { UnknownsInput } from "./unknowns.ts";
import { absenceHold, kindHold, mistypedEntryHold, unknownSourceHold, unreadableKindsHold } from "./unknowns.ts";

export interface DesiredInput {
  readonly resource: CloudflareDns;
  readonly cluster: { readonly view: ClusterView };
  readonly tunnelDomain: string | undefined;
  readonly prefix: string;
}

/** What has been published so far. It decides which namespace has a name, and what an unreadable object holds. */
export interface History {
  readonly sources: SourceLog;
  /** What the zones say of a name, for when `sources` does not. */
  readonly published: (hostname: string) => Published | undefined;
  /** Whether the name's namespace has not asked for it for the withdraw delay. */
  readonly hasLapsed: (hostname: string) => boolean;
}

function isNonEmpty(endpoints: readonly Endpoint[]): endpoints is Endpoints {
  return endpoints.length > 0;
}

function basisOf({ resource: { metadata, spec }, cluster, tunnelDomain, prefix }: DesiredInput): string {
  const { unreadable, unserved } = cluster.view;
  const isDeleted = metadata.deletionTimestamp !== undefined;
  return JSON.stringify([spec, metadata.annotations, isDeleted, tunnelDomain, prefix, unreadable, unserved]);
}

export class DesiredState {
  readonly index: EndpointIndex;
  readonly #input: DesiredInput;
  readonly #basis: string;
  readonly #defaults: Defaults;
  readonly #entries: readonly Endpoint[];
  readonly #entriesByName: ReadonlyMap<string, readonly Endpoint[]>;

  /** A deleted resource wants nothing. */
  constructor(input: DesiredInput) {
    const { resource: stated, cluster, tunnelDomain, prefix } = input;
    const resource = {
      ...stated,
      spec: isDeleted(stated) ? { ...stated.spec, source: undefined } : stated.spec,
      status: undefined,
    };
    this.#input = { ...input, resource };
    this.#basis = basisOf(input);
    this.#defaults = defaultsOf(resource, tunnelDomain, prefix);
    this.#entries = explicitEndpoints(resource, tunnelDomain);
    this.#entriesByName = groupBy(this.#entries, ({ hostname }) => hostname);
    this.index = new EndpointIndex(resource, cluster.view);
  }

  /** Every name that has an endpoint. */
  get hostnames(): string[] {
    return [...this.#entriesByName.keys(), ...this.index.hostnames];
  }

  /** Set while a kind cannot be read. Nothing is withdrawn meanwhile. */
  get unreadableHold(): Hold | undefined {
    return unreadableKindsHold(this.#input.resource, this.#input.cluster.view);
  }

  /** The warnings about objects and about the resource. Those about one name come with that name. */
  *warnings(): Generator<Warning> {
    yield* adviceOnResource(this.#input.resource);
    yield* this.index.warnings();
  }

  /** False once something has changed that `index.apply` does not follow. */
  isBuiltFrom(input: DesiredInput): boolean {
    return this.#basis === basisOf(input);
  }

  resolve(hostname: string, history: History): DesiredName {
    const endpoints = this.#countingEndpoints(hostname, history.sources.get(hostname));
    const entries = this.#entriesByName.get(hostname) ?? [];
    const name = isNonEmpty(entries)
      ? resolveEntries(entries, endpoints, this.#defaults)
      : this.#resolveObjects(hostname, endpoints, history);
    const advice = name.state === "present" && adviceOnName(name, this.#input.resource);
    return advice ? { ...name, warnings: [...(name.warnings ?? []), advice] } : name;
  }

  /** An unusable hostname is reported, unless that would hold what was published for something else. */
  #countingEndpoints(hostname: string, last: SourceRef | undefined): readonly Endpoint[] {
    return this.index
      .endpointsFor(hostname)
      .filter(({ caveat, source }) => !caveat || (caveat === "unusable" && (!last || isSameSource(last, source))));
  }

  #resolveObjects(hostname: string, endpoints: readonly Endpoint[], history: History): DesiredName {
    const source = history.sources.get(hostname);
    const published = source ? undefined : history.published(hostname);
    const last = source ?? published?.source;
    const hold = this.#presumption(hostname, endpoints, source, last, history.sources);
    const zone = hold && zoneOf(hostname, this.#defaults.zones);
    if (hold && zone !== undefined) return { state: "held", hostname, zone, source, hold, isPresumed: true };
    if (!isNonEmpty(endpoints)) {
      return { state: "absent", hostname, hold: absenceHold(hostname, this.#unknowns(history.sources)) };
    }
    const incumbent =
      last && last.kind !== "CloudflareDNS"
        ? { namespace: last.namespace, source, hasLapsed: history.hasLapsed(hostname) }
        : { records: last ? undefined : published?.records };
    return resolveObjects(endpoints, incumbent, this.#defaults);
  }

  /** Set if what the name was `last` published for may still ask for it, and nothing in that namespace does for sure. */
  #presumption(
    hostname: string,
    endpoints: readonly Endpoint[],
    source: SourceRef | undefined,
    last: ClaimSource | undefined,
    sources: SourceLog,
  ): Hold | undefined {
    if (!last) return undefined;
    if (last.kind === "CloudflareDNS") {
      // The entry is gone: perhaps mistyped, or meant to pass to an object that a mistake in the spec hides.
      const hidden = this.index.endpointsFor(hostname).find(({ caveat }) => caveat === "hidden");
      return mistypedEntryHold(hostname, this.#entries) ?? (endpoints.length > 0 ? undefined : hidden?.hold);
    }
    if (endpoints.some((endpoint) => endpoint.source.namespace === last.namespace)) return undefined;
    if (enabledSources(this.#input.resource).every(({ kinds }) => !kinds.some((kind) => kind === last.kind)))
      return undefined;
    const unknowns = this.#unknowns(sources);
    // A claim names no object, so where a rival waits, any object that cannot be read may be the one.
    const doubt = source ? this.index.readingOf(source)?.doubt : endpoints[0] && unknownSourceHold(unknowns);
    return kindHold(unknowns.kinds, last.kind) ?? doubt;
  }

  #unknowns(sources: SourceLog): UnknownsInput {
    return { resource: this.#input.resource, index: this.index, kinds: this.#input.cluster.view, sources };
  }
}
