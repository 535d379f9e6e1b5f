// The objects beside external-dns, for the settings whose effect depends on them.
import { type ClusterView, emptyObjects, type Kind, type Projections } from "../../api/kinds.ts";
import { keyOf } from "../../api/metadata.ts";
import type { SourceObject } from "../../api/source-object.ts";
import { admit, kindOf } from "../../manifests/admission.ts";
import type { Fields } from "../../manifests/spelling.ts";
import { ALL_SOURCES, enabledSources, objectsOf, readerOf } from "../../sources/registry.ts";
import type { Reading } from "../../sources/source.ts";
import type { Found } from "./found.ts";

/** The objects at hand. */
export interface Surroundings {
  readonly objects: readonly Found[];
  /** They are all that the cluster has of the kinds that were asked for. */
  readonly isWhole: boolean;
  /** For objects that state none. */
  readonly namespace: string | undefined;
}

export const ASKING_KINDS: readonly Kind[] = [
  ...new Set(ALL_SOURCES.flatMap(([, { kinds, lookups }]) => [...kinds, ...lookups])),
];

function viewOf(objects: readonly Fields[], namespace: string): ClusterView {
  const view = emptyObjects();
  for (const object of objects) {
    const kind = kindOf(object)?.value;
    const admitted = kind && admit(kind, object, namespace);
    if (!kind || !admitted || Array.isArray(admitted)) continue;
    const ofKind: Map<string, Projections[Kind]> = view[kind];
    ofKind.set(keyOf(admitted), admitted.projection);
  }
  return { ...view, unreadable: [] };
}

/** What the objects at hand would ask of these resources, which are manifests. */
export function readingsBy(
  resources: readonly Fields[],
  { objects, namespace = "default" }: Surroundings,
): [SourceObject, Reading][] {
  const asking = objects.map(({ object }) => object).filter(({ kind }) => kind !== "CloudflareDNS");
  const view = viewOf([...resources, ...asking], namespace);
  return [...view.CloudflareDNS.values()].flatMap((resource) =>
    enabledSources(resource).flatMap((source) => {
      const reader = readerOf(source, resource, view);
      return objectsOf(source, view).map((object): [SourceObject, Reading] => [object, reader.read(object)]);
    }),
  );
}
