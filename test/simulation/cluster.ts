// One installation's API server: resources with resourceVersions and finalizers, routes, and their changes.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { PlanChange } from "../../src/api/status.ts";
import { GATEWAY, routeObject } from "./objects.ts";
import { leavesRecords, markerOf, type Namespace, ownerIdOf, type Route } from "./oracle.ts";
import { Tenancy } from "./tenancy.ts";
import { KubeError } from "./wiring.ts";
import type { World } from "./world.ts";

export const APPROVALS = ["cfgate.io/approve-plan", "cfgate.io/approve-destructive-plan"] as const;

export const RESOURCES = "cloudflarednses";
export const ROUTES = "httproutes";

/** A watch event, with what it tells in the oracle's terms. */
interface Change {
  plural: string;
  version: number;
  type: "ADDED" | "MODIFIED" | "DELETED";
  object: object;
  resource?: CloudflareDns;
  routes?: readonly Route[];
}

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
  routes: readonly Route[] = [];
  onChange: (plural: string) => void = () => {};
  readonly #changes: Change[] = [];
  readonly #routeObjects = new Map<string, object>();
  readonly #events = new Set<string>();
  readonly #tenancies = new Map<string, Tenancy>();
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

  setRoute(namespace: Namespace, hostname: string, isValid: boolean) {
    const before = this.routes.find((route) => route.namespace === namespace && route.hostname === hostname);
    const route = { namespace, hostname, isValid, createdAt: before?.createdAt ?? Date.now() };
    this.routes = [...this.routes.filter((other) => other !== before), route];
    this.#announceRoute(before ? "MODIFIED" : "ADDED", route);
  }

  removeRoute(route: Route) {
    this.routes = this.routes.filter((other) => other !== route);
    this.#announceRoute("DELETED", route);
  }

  list(plural: string) {
    const resources = plural === RESOURCES ? [...this.resources.values()] : undefined;
    const routes = plural === ROUTES ? this.routes : undefined;
    const items = resources ?? (routes ? [...this.#routeObjects.values()] : plural === "gateways" ? [GATEWAY] : []);
    return { resourceVersion: String(this.#version), items, resources, routes };
  }

  changesSince(plural: string, version: number) {
    return this.#changes.slice(version).filter((change) => change.plural === plural);
  }

  resourceAt(resourceVersion: string) {
    return this.#changes[Number(resourceVersion) - 1]?.resource as CloudflareDns;
  }

  createEvent(name: string) {
    if (this.#events.has(name)) return new KubeError(409, "already exists");
    this.#events.add(name);
    this.#world.writes++;
    this.#world.counts.Events++;
    return {};
  }

  tenancyOf({ metadata }: CloudflareDns) {
    const tenancy = this.#tenancies.get(metadata.uid) ?? new Tenancy();
    this.#tenancies.set(metadata.uid, tenancy);
    return tenancy;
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
    const isGone = deletionTimestamp && !finalizers?.length;
    const type = isGone ? "DELETED" : this.resources.has(name) ? "MODIFIED" : "ADDED";
    if (isGone) this.#remove(resource);
    else this.resources.set(name, resource);
    this.#announce({ plural: RESOURCES, type, object: resource, resource });
    return resource;
  }

  #announceRoute(type: Change["type"], route: Route) {
    const [key, object] = [`${route.namespace}/${route.hostname}`, routeObject(route, ++this.#version)];
    if (type === "DELETED") this.#routeObjects.delete(key);
    else this.#routeObjects.set(key, object);
    this.#announce({ plural: ROUTES, type, object, routes: this.routes });
  }

  #announce(change: Omit<Change, "version">) {
    this.#changes.push({ ...change, version: this.#version });
    this.onChange(change.plural);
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
