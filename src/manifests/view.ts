// The cluster that a set of manifests describes.
import { isDeepStrictEqual } from "node:util";
import { toNamespace } from "../api/gateway.ts";
import { allRoutes, type ClusterView, emptyObjects, type Kind, type Projections } from "../api/kinds.ts";
import { keyOf } from "../api/metadata.ts";
import { admit, kindOf } from "./admission.ts";
import { documentsIn } from "./documents.ts";
import type { TextFile } from "./files.ts";
import { type Fields, isFields } from "./spelling.ts";

const MAX_FAULTS = 50;

/** The objects in a document: itself, or the items of a list. The items of a typed list may leave their type out. */
function* objectsIn(value: unknown, where: string, type: Fields = {}): Generator<[Fields, string]> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* objectsIn(item, `${where}, item ${index + 1}`, type);
  } else if (isFields(value)) {
    const { apiVersion, kind, items } = value;
    const isList = typeof kind === "string" && kind.endsWith("List") && Array.isArray(items);
    if (isList) yield* objectsIn(items, where, { apiVersion, kind: kind.slice(0, -"List".length) });
    else yield [{ ...type, ...value }, where];
  }
}

class Collector {
  readonly objects = emptyObjects();
  readonly faults: string[] = [];
  readonly #defaultNamespace: string;
  readonly #firstSeen = new Map<unknown, string>();

  constructor(defaultNamespace: string) {
    this.#defaultNamespace = defaultNamespace;
  }

  addFile(file: TextFile): void {
    for (const { where, value, error, repeatedKey } of documentsIn(file)) {
      if (this.faults.length > MAX_FAULTS) return;
      if (error) this.faults.push(`${where}: ${error}`);
      else if (typeof value === "string") this.faults.push(`${where}: this is plain text, not a Kubernetes object`);
      for (const [object, place] of objectsIn(value, where)) {
        for (const fault of this.#add(object, place, repeatedKey)) this.faults.push(`${place}: ${fault}`);
      }
    }
  }

  #add(object: Fields, where: string, repeatedKey: string | undefined): string[] {
    const kind = kindOf(object);
    if (kind?.value === undefined) return kind ? [kind.error] : [];
    const admitted = repeatedKey ? [repeatedKey] : admit(kind.value, object, this.#defaultNamespace);
    if (Array.isArray(admitted)) return admitted;
    const ofKind: Map<string, Projections[Kind]> = this.objects[kind.value];
    const key = keyOf(admitted);
    const earlier = ofKind.get(key);
    if (earlier) {
      if (isDeepStrictEqual(earlier, admitted.projection)) return [];
      return [`metadata.name: ${kind.value} ${key} differs from its copy in ${this.#firstSeen.get(earlier)}; keep one`];
    }
    ofKind.set(key, admitted.projection);
    this.#firstSeen.set(admitted.projection, where);
    return [];
  }
}

/** Throws an AggregateError with one error for each fault. */
export function viewOf(files: readonly TextFile[], defaultNamespace: string): ClusterView {
  const collector = new Collector(defaultNamespace);
  for (const file of files) collector.addFile(file);
  const { objects, faults } = collector;
  if (faults.length > MAX_FAULTS) faults.splice(MAX_FAULTS, faults.length, `stopped after ${MAX_FAULTS} errors`);
  if (faults.length > 0) throw new AggregateError(faults.map((fault) => new Error(fault)));

  const selectable = [...allRoutes(objects), ...objects.ListenerSet.values(), ...objects.XListenerSet.values()];
  for (const { namespace: name } of selectable) {
    if (!objects.Namespace.has(name)) objects.Namespace.set(name, toNamespace({ metadata: { name } }));
  }
  return { ...objects, unreadable: [] };
}
