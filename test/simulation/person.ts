// Everything that people do to the clusters and to the zones.
import { specSchema } from "../../src/api/spec.ts";
import type { BatchBody } from "../../src/cloudflare/transport.ts";
import { ACCOUNT } from "../support/cloudflare/model.ts";
import { isAddressRecord } from "../support/cloudflare/record.ts";
import { Refusal } from "../support/cloudflare/reply.ts";
import type { Zone } from "../support/cloudflare/zone.ts";
import { nth } from "./clock.ts";
import { APPROVALS, type Cluster, RESOURCES, ROUTES } from "./cluster.ts";
import type { Action, Step } from "./history.ts";
import { EXTERNAL_DNS, NAMESPACES, type Namespace, typeOf } from "./oracle.ts";
import type { Installation } from "./process.ts";
import { HOSTNAMES, type World, ZONES } from "./world.ts";

const TARGETS = ["192.0.2.1", "192.0.2.2", "origin.example.net", "2001:db8::2"];
const ZONE_LISTS = [ZONES, ZONES.slice(0, 1), ZONES, ZONES.slice(1)];
const SAFETIES = [
  null,
  { applyPolicy: "Automatic", maxDeletions: 1 },
  { applyPolicy: "Manual", maxDeletions: null },
  { applyPolicy: "Automatic", maxDeletions: 0 },
  { applyPolicy: "Automatic", maxDeletions: "50%" },
  null,
];
const OUTAGES = ["silent", "broken", "silent", "expired"] as const;
const UPSET_WATCHES = [[RESOURCES, ROUTES], [ROUTES], [RESOURCES]];
const POLICIES = [
  { policy: "sync", cleanupPolicy: null },
  { policy: "upsert-only" },
  { policy: "create-only" },
  { policy: "sync", cleanupPolicy: { deleteOnRouteRemoval: false } },
];

/** The Secret is named after the resource, so that reading it shows whose pass begins. */
function slotOf(site: number, name: string, value: string, source: object) {
  const [cloudflare, externalTarget] = [
    { accountId: ACCOUNT.id, secretRef: { name } },
    { type: "A", value },
  ];
  return { site, name, spec: specSchema.parse({ zones: [{ name: ZONES[0] }], cloudflare, externalTarget, source }) };
}

const FROM_ROUTES = { gatewayRoutes: { enabled: true, gatewayRefs: [{ name: "gateway" }] } };
/** The last shares its process, token and listings with the first. */
export const SLOTS = [
  slotOf(0, "main", "192.0.2.1", FROM_ROUTES),
  slotOf(1, "main", "192.0.2.2", FROM_ROUTES),
  slotOf(0, "extra", "192.0.2.4", { explicit: [{ hostname: HOSTNAMES[2], target: "192.0.2.4" }] }),
];

export function approve(cluster: Cluster, name: string) {
  const { metadata, spec, status } = cluster.resources.get(name) ?? {};
  const key = APPROVALS[spec?.safety?.applyPolicy === "Manual" ? 0 : 1];
  if (!status?.plan || metadata?.annotations?.[key] === status.plan.planHash) return false;
  cluster.approvedPlans.set(status.plan.planHash, status.plan.changes);
  cluster.edit(name, { metadata: { annotations: { [key]: status.plan.planHash } } });
  return true;
}

export function remove(cluster: Cluster, name: string, annotations?: object) {
  cluster.edit(name, { metadata: { deletionTimestamp: "2030-01-01T00:00:00Z", annotations } });
}

/** The person gets to a record just before a batch that was planned without that edit. */
export function takeOverByHand(world: World, zoneId: string, { deletes, patches }: BatchBody) {
  const zone = world.cloudflare.zones.get(zoneId);
  const record = [...patches, ...deletes].flatMap(({ id }) => zone?.get(id) ?? []).find(isAddressRecord);
  if (!zone || !record) return;
  zone.update(record.id, { comment: "mine now" });
  world.noteChange(zone, undefined);
}

function editZone(world: World, zone: Zone, edit: () => unknown) {
  try {
    edit();
    world.noteChange(zone, undefined);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

function toggleRecord(world: World, zone: Zone, type: string, name: string, content: string) {
  const [record] = zone.at(name, type);
  editZone(world, zone, () => (record ? zone.remove(record.id) : zone.add({ type, name, content })));
}

/** An unrelated record that is listed first comes or goes, so every other row moves. */
export function shiftRows(world: World, zone: Zone) {
  toggleRecord(world, zone, "TXT", `0.${zone.name}`, '"unrelated"');
}

function addForOtherOwner(zone: Zone, name: string, owner: string) {
  const record = { type: "A", name, content: "192.0.2.9" };
  const posts =
    owner === EXTERNAL_DNS
      ? [record, { type: "TXT", name: `a-${name}`, content: '"heritage=external-dns,external-dns/owner=legacy"' }]
      : [
          { ...record, comment: `cfgate/owner=${owner}` },
          { type: "TXT", name: `_cfgate.${name}`, content: `"heritage=cfgate,cfgate/owner=${owner}"` },
        ];
  zone.batch({ posts });
}

export function act(world: World, installations: Installation[], step: Step) {
  const { variant } = step;
  const slot = nth(SLOTS, nth([0, 1, 0, 0, 1, 2], step.who));
  const { cluster, process } = nth(installations, slot.site);
  const resource = cluster.resources.get(slot.name);
  const hostname = nth(HOSTNAMES, step.name);
  const target = nth(TARGETS, variant);
  const editSpec = (spec: object) => cluster.edit(slot.name, { spec });
  const zone = nth(world.zones, hostname.includes(".sub.") ? step.who : 0);
  const byHand = (edit: () => unknown) => editZone(world, zone, edit);
  const namespace = nth(Object.keys(NAMESPACES) as Namespace[], variant);
  const route = cluster.routes.length > 0 ? nth(cluster.routes, step.name) : undefined;

  const actions: Record<Action, () => unknown> = {
    addRoute: () => cluster.setRoute(namespace, hostname, true),
    addRouteEverywhere: () => installations.map((each) => each.cluster.setRoute(namespace, hostname, true)),
    addRivalRoute: () => cluster.setRoute(namespace, route?.hostname ?? hostname, true),
    removeRoute: () => route && cluster.removeRoute(route),
    removeAllRoutes: () => cluster.routes.map((each) => cluster.removeRoute(each)),
    mistypeRoute: () => cluster.setRoute(namespace, hostname, false),
    toggleEntry: () => {
      const entries = resource?.spec.source?.explicit ?? [];
      const others = entries.filter((entry) => entry.hostname !== hostname);
      editSpec({ source: { explicit: others.length < entries.length ? others : [...entries, { hostname, target }] } });
    },
    setTarget: () =>
      editSpec(
        variant % 3 === 2 && resource?.spec.source?.gatewayRoutes
          ? { externalTarget: null, gatewayTarget: {} }
          : { externalTarget: { type: typeOf(target), value: target }, gatewayTarget: null },
      ),
    setZones: () => editSpec({ zones: nth(ZONE_LISTS, variant).map((name) => ({ name })) }),
    setPolicy: () => editSpec(nth(POLICIES, variant)),
    toggleClaims: () =>
      editSpec({ ownership: { txtRecord: { enabled: resource?.spec.ownership?.txtRecord?.enabled === false } } }),
    setSafety: () => editSpec({ safety: nth(SAFETIES, variant) }),
    toggleSuspend: () => editSpec({ suspend: !resource?.spec.suspend }),
    approve: () => SLOTS.map(({ site, name }) => approve(nth(installations, site).cluster, name)),
    setAdoption: () => {
      const former = world.formerOwners.join();
      const annotations = {
        "cfgate.io/adopt-existing": nth(["true", hostname, null], variant),
        "cfgate.io/adopt-from": nth([`${former},${EXTERNAL_DNS}`, former, EXTERNAL_DNS, null], variant),
      };
      cluster.edit(slot.name, { metadata: { annotations } });
    },
    deleteOrCreate: () => (resource ? remove(cluster, slot.name) : cluster.create(slot.name, slot.spec)),
    orphan: () => remove(cluster, slot.name, { "cfgate.io/deletion-policy": "orphan" }),
    addByHand: () =>
      byHand(() => zone.add({ type: variant % 5 ? typeOf(target) : "MX", name: hostname, content: target })),
    addForOtherOwner: () =>
      byHand(() => addForOtherOwner(zone, hostname, nth([EXTERNAL_DNS, nth(world.formerOwners, 0)], variant))),
    editByHand: () => {
      const record = nth(zone.records.filter(isAddressRecord), step.name);
      if (record)
        byHand(() => zone.update(record.id, variant % 2 ? { comment: "mine now" } : { content: "192.0.2.8" }));
    },
    deleteByHand: () => zone.size > 0 && byHand(() => zone.remove(nth(zone.records, variant).id)),
    toggleDelegation: () => {
      const parent = hostname.slice(hostname.indexOf(".") + 1);
      toggleRecord(world, zone, "NS", parent === zone.name ? hostname : parent, "ns.example.net");
    },
    crash: () => process.crash(),
    upsetWatches: () => {
      if (process.watches.isUpset) return process.watches.recover();
      world.counts["watch outages"]++;
      process.watches.upset({ kind: nth(OUTAGES, variant), plurals: nth(UPSET_WATCHES, variant) });
    },
  };
  world.note?.(`PERSON ${step.action}: ${cluster.name}/${slot.name}, ${hostname}, variant ${variant}`);
  const { routes } = cluster;
  actions[step.action]();
  if (routes !== cluster.routes) world.note?.(`${cluster.name} has routes ${JSON.stringify(cluster.routes)}`);
}
