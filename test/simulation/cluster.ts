// One installation's API server: resources with resourceVersions and finalizers, and routes.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { PlanChange } from "../../src/api/status.ts";
import { KubeError } from "../../src/kube/client.ts";
import { leavesRecords, markerOf, ownerIdOf, type Routes } from "./oracle.ts";
import type { World } from "./world.ts";

export const APPROVALS = ["cfgate.io/approve-plan", "cfgate.io/approve-destructive-plan"] as const;

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const base = isObject(target) ? target : {};
  const result: Record<string, unknown> = {};
  for (const key in base) if (patch[key] !== null) result[key] = base[key];
  for (const key in patch) if (patch[key] != null) result[key] = mergePatch(base[key], patch[key]);
  return result;
}

export class Cluster {
  readonly name: string;
  readonly resources = new Map<string, CloudflareDns>();
  /** The plans that the person has read and approved, by hash. */
  readonly approvedPlans = new Map<string, PlanChange[]>();
  /** By resource UID, the changes of those plans that the status still holds an approval for. */
  readonly granted = new Map<string, PlanChange[]>();
  routes: NonNullable<Routes> = new Map();
  onChange = () => {};
  readonly #world: World;
  #version = 0;

  constructor(name: string, world: World) {
    this.name = name;
    this.#world = world;
  }

  create(name: string, spec: CloudflareDns["spec"]) {
    const uid = `${name}-${this.#version}`;
    const metadata = { name, namespace: "dns", uid, resourceVersion: "", generation: 1, creationTimestamp: "" };
    this.#store({ metadata, spec });
  }

  setRoute(hostname: string, state: "valid" | "mistyped" | undefined) {
    const routes = new Map(this.routes);
    if (state) routes.set(hostname, state);
    else routes.delete(hostname);
    this.routes = routes;
    this.onChange();
  }

  /** A merge patch with no precondition, as kubectl sends. */
  edit(name: string, patch: { metadata?: object; spec?: object }) {
    const before = this.resources.get(name);
    if (!before) return;
    const generation = before.metadata.generation + (patch.spec ? 1 : 0);
    this.#store(mergePatch(before, { ...patch, metadata: { ...patch.metadata, generation } }) as CloudflareDns);
  }

  /** The controller's merge patch. */
  patch({ metadata }: CloudflareDns, patch: object): CloudflareDns | KubeError {
    const before = this.resources.get(metadata.name);
    if (!before) return new KubeError(404, "not found");
    if (before.metadata.resourceVersion !== metadata.resourceVersion) {
      this.#world.counts["save conflicts"]++;
      return new KubeError(409, "the object has been modified");
    }
    const after = mergePatch(before, patch) as CloudflareDns;
    this.#world.writes++;
    this.#followGates(before, after);
    return this.#store(after);
  }

  #followGates({ metadata, spec, status: before }: CloudflareDns, { status }: CloudflareDns) {
    const { counts } = this.#world;
    if (status?.plan && !before?.plan)
      counts[spec.safety?.applyPolicy === "Manual" ? "manual plans" : "tripped deletion gates"]++;
    const hash = status?.approval?.planHash;
    if (hash === undefined) this.granted.delete(metadata.uid);
    else if (APPROVALS.some((key) => metadata.annotations?.[key] === hash)) {
      const earlier = this.granted.get(metadata.uid) ?? [];
      this.granted.set(metadata.uid, [...earlier, ...(this.approvedPlans.get(hash) ?? [])]);
    }
  }

  #store(next: CloudflareDns) {
    const resource = { ...next, metadata: { ...next.metadata, resourceVersion: String(++this.#version) } };
    const { name, deletionTimestamp, finalizers } = resource.metadata;
    if (deletionTimestamp && !finalizers?.length) this.#remove(resource);
    else this.resources.set(name, resource);
    this.onChange();
    return resource;
  }

  #remove(resource: CloudflareDns) {
    const world = this.#world;
    const owner = ownerIdOf(resource);
    this.resources.delete(resource.metadata.name);
    if (!resource.status?.ownerId) return;
    if (leavesRecords(resource)) {
      world.formerOwners.push(owner);
      return;
    }
    const left = world.zones.flatMap(({ records }) => records).find((record) => markerOf(record) === owner);
    if (left) world.violate("leak", `${owner} is gone, and left ${left.type} ${left.name}`);
    world.counts["clean deletions"]++;
  }
}
