// The cluster that a set of manifests describes.
import { isDeepStrictEqual } from "node:util";
import { toNamespace } from "../api/gateway.ts";
import { allRoutes, type ClusterView, emptyObjects, type Kind, type Projections } from "../api/kinds.ts";
import { keyOf } from "../api/metadata.ts";
import { admit, bystanderOf, kindOf } from "./admission.ts";
import { declaresReadKind } from "./declared.ts";
import { documentsIn, type ReadDocument } from "./documents.ts";
import type { Input, InputFile } from "./files.ts";
import { HeapBudget } from "./heap.ts";
import { metadataCheck } from "./placeholders.ts";
import { type Skipped, SkipTally } from "./skipped.ts";
import { type Fields, isFields } from "./spelling.ts";

const MAX_FAULTS = 50;

export interface Manifests {
  readonly view: ClusterView;
  readonly skipped: Skipped | undefined;
}

/** The objects in a document: itself, or the items of a list. The items of a typed list may leave their type out. */
export function* objectsIn(value: unknown, where: string, type: Fields = {}): Generator<[Fields, string]> {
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
  readonly #objects = emptyObjects();
  readonly #faults: string[] = [];
  readonly #skipped = new SkipTally();
  readonly #firstSeen = new Map<Projections[Kind], string>();
  /** Repositories often define a Namespace twice, which matters only if something is selected by its labels. */
  readonly #namespaceClashes = new Map<string, string>();
  readonly #defaultNamespace: string;
  readonly #heap: HeapBudget;

  constructor(defaultNamespace: string, heap: HeapBudget) {
    this.#defaultNamespace = defaultNamespace;
    this.#heap = heap;
  }

  collect({ files, excluded }: Input): Manifests {
    for (const path of excluded) this.#skipped.addPath(path, "excluded");
    for (const file of files) {
      for (const document of documentsIn(file, this.#heap)) {
        if (this.#faults.length > MAX_FAULTS) break;
        this.#addDocument(document, file);
      }
    }
    this.#completeNamespaces();
    const unrendered = metadataCheck(this.#objects);
    for (const [projection, where] of this.#firstSeen) this.#refuse(where, unrendered(projection));

    const faults = this.#faults.slice(0, MAX_FAULTS);
    if (this.#faults.length > MAX_FAULTS) faults.push(`stopped after ${MAX_FAULTS} errors`);
    if (faults.length > 0) throw new AggregateError(faults.map((fault) => new Error(fault)));
    return { view: { ...this.#objects, unreadable: [] }, skipped: this.#skipped.result() };
  }

  #refuse(where: string, faults: readonly string[]): void {
    for (const fault of faults) if (this.#faults.length <= MAX_FAULTS) this.#faults.push(`${where}: ${fault}`);
  }

  #addDocument({ where, value, fault, repeatedKey }: ReadDocument, file: InputFile): void {
    if (fault) {
      const canMatter = !file.inFolder || declaresReadKind(fault.bytes, fault.reason === "template");
      if (canMatter) this.#refuse(where, [fault.message + (file.inFolder ? "; --exclude leaves a file out" : "")]);
      else this.#skipped.addPath(file.name, fault.reason);
    }
    for (const [object, place] of objectsIn(value, where)) {
      const kind = kindOf(object);
      const bystander = kind && file.inFolder && bystanderOf(object);
      if (!kind) this.#skipped.addObject(object, file.name);
      else if (bystander) this.#skipped.addPath(file.name, bystander);
      else if (kind.error !== undefined) this.#refuse(place, [kind.error]);
      else if (repeatedKey) this.#refuse(place, [repeatedKey]);
      else this.#addObject(kind.value, object, place, file);
    }
  }

  #addObject(kind: Kind, object: Fields, where: string, { inFolder }: InputFile): void {
    const admitted = admit(kind, object, this.#defaultNamespace);
    if (Array.isArray(admitted)) {
      this.#refuse(where, admitted);
      return;
    }
    const ofKind: Map<string, Projections[Kind]> = this.#objects[kind];
    const key = keyOf(admitted);
    const earlier = ofKind.get(key);
    if (!earlier) {
      ofKind.set(key, admitted.projection);
      this.#firstSeen.set(admitted.projection, where);
      this.#heap.keep(admitted.projection);
      if (this.#heap.isSpent) throw new Error(`${where}: there are too many routes and names for ${this.#heap.advice}`);
    } else if (!isDeepStrictEqual(earlier, admitted.projection)) {
      const advice = inFolder ? "keep one, pass --exclude, or render the overlay first" : "keep one";
      const fault = `metadata.name: ${kind} ${key} differs from its copy in ${this.#firstSeen.get(earlier)}; ${advice}`;
      if (kind === "Namespace" && inFolder) this.#namespaceClashes.set(key, `${where}: ${fault}`);
      else this.#refuse(where, [fault]);
    }
  }

  #completeNamespaces(): void {
    const { ListenerSet, XListenerSet, Namespace } = this.#objects;
    const selectable = [...allRoutes(this.#objects), ...ListenerSet.values(), ...XListenerSet.values()];
    for (const name of new Set(selectable.map(({ namespace }) => namespace))) {
      const clash = this.#namespaceClashes.get(name);
      if (clash) this.#faults.push(clash);
      if (!Namespace.has(name)) Namespace.set(name, toNamespace({ metadata: { name } }));
    }
  }
}

/** Throws an AggregateError with one error for each fault. `heapLimit` is in bytes. */
export function manifestsOf(input: Input, defaultNamespace: string, heapLimit: number): Manifests {
  return new Collector(defaultNamespace, new HeapBudget(heapLimit)).collect(input);
}
