import type { ClusterChange, ClusterLookup, ClusterView, Kind, SourceView } from "../api/kinds.ts";
import { ALL_KINDS } from "../api/kinds.ts";

/** A view of the cluster that notes what is looked up in it, so that no source has to say which changes concern it. */
export class TrackedView {
  readonly view: SourceView;
  /** A kind with a key, or a kind alone if it was walked. */
  readonly #lookups = new Set<string>();

  constructor(cluster: ClusterView) {
    const track = (kind: Kind): ClusterLookup[Kind] => {
      const objects: ReadonlyMap<string, unknown> = cluster[kind];
      const noting = <T>(lookup: string, result: T): T => {
        this.#lookups.add(lookup);
        return result;
      };
      return {
        get: (key: string) => noting(`${kind} ${key}`, objects.get(key)),
        has: (key: string) => noting(`${kind} ${key}`, objects.has(key)),
        values: () => noting(kind, objects.values()),
      } as ClusterLookup[Kind];
    };
    this.view = { ...cluster, ...Object.fromEntries(ALL_KINDS.map((kind) => [kind, track(kind)])) };
  }

  wasLookedUp({ kind, key }: ClusterChange): boolean {
    return this.#lookups.has(kind) || this.#lookups.has(`${kind} ${key}`);
  }
}
