// Everything that people do to the clusters and to the zones.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { specSchema } from "../../src/api/spec.ts";
import type { BatchBody } from "../../src/cloudflare/transport.ts";
import { ACCOUNT } from "../support/cloudflare/model.ts";
import { Refusal } from "../support/cloudflare/reply.ts";
import type { Zone } from "../support/cloudflare/zone.ts";
import { after, nth } from "./clock.ts";
import { APPROVALS, type Cluster, GATEWAYS, RESOURCES } from "./cluster.ts";
import type { Action, Step, Topic } from "./history.ts";
import { TUNNEL } from "./objects.ts";
import { NAMESPACES } from "./oracle.ts";
import type { Installation } from "./process.ts";
import { cutOver, type Family, familyOf, HOSTNAMES, isData, recordFor, registryName, typeOf, VALUES } from "./sets.ts";
import { EXTERNAL_DNS } from "./standing.ts";
import {
  type Asker,
  BAD_VALUE,
  KINDS,
  type Kind,
  kindsOf,
  LISTENER,
  type Namespace,
  SIDES,
  type Side,
} from "./view.ts";
import { OLD_OWNER, TIMES, type World, ZONES } from "./world.ts";

const TAGS = [["env:prod"], null, [], ["env:test", "tier:1"], null];
const TARGETS = ["192.0.2.1", "192.0.2.2", "origin.example.net", "2001:db8::2"];
const NO_TARGET = { externalTarget: null, gatewayTarget: null, tunnelRef: null };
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
const POLICIES = [
  { policy: "sync", cleanupPolicy: null },
  { policy: "upsert-only" },
  { policy: "create-only" },
  { policy: "sync", cleanupPolicy: { deleteOnRouteRemoval: false } },
  { policy: "sync", cleanupPolicy: { deleteOnResourceRemoval: false } },
];
const RECORD_TYPES = ["A", "AAAA", "CNAME", "TXT", "MX", "SRV", "CAA", "NS"];
const BOTH_GATEWAYS = SIDES.map((name) => ({ name }));

/** The last shares its process, token and listings with the first. */
export const SLOTS = [
  { site: 0, name: "main", value: "192.0.2.1" },
  { site: 1, name: "main", value: "192.0.2.2" },
  { site: 0, name: "extra", value: "192.0.2.4" },
];

/** The options with which a source takes every object of its kind. */
const WIDEST = {
  HTTPRoute: { gatewayRefs: BOTH_GATEWAYS },
  Ingress: { ingressClassNames: SIDES },
  Service: {},
  DNSEndpoint: { recordTypes: RECORD_TYPES },
};

function sourceFor(kind: Kind, enabled: boolean) {
  return { [KINDS[kind].field]: { enabled, ...WIDEST[kind] } };
}

/** Replaces whatever narrows the source by one thing that does, or by nothing. */
function selectionFor({ spec }: CloudflareDns, { kind, family }: Topic, side: Side, variant: number) {
  const own = {
    HTTPRoute: { gatewayRefs: [{ name: side }] },
    Ingress: { ingressClassNames: [side] },
    Service: { labelSelector: `side=${side}` },
    DNSEndpoint: { recordTypes: RECORD_TYPES.filter((type) => familyOf({ type }) !== family) },
  }[kind];
  const { exclude, ...narrow } = nth<{ exclude?: string[] } & Record<string, unknown>>(
    [
      own,
      own,
      { labelSelector: `side=${side}` },
      { annotationSelector: `side=${side}` },
      { annotationFilter: `side=${side}` },
      { namespaceSelector: { matchNames: [side === "edge" ? "red" : "blue"] } },
      { exclude: [nth(HOSTNAMES, side === "edge" ? 1 : 3)] },
      {},
      kind === "HTTPRoute" && !spec.gatewayTarget ? { gatewayRefs: null } : {},
      kind === "HTTPRoute" && !spec.gatewayTarget ? { gatewayRefs: null } : {},
    ],
    variant,
  );
  const cleared = { labelSelector: null, annotationSelector: null, annotationFilter: null, namespaceSelector: null };
  return {
    hostnameFilter: exclude ? { exclude } : null,
    [KINDS[kind].field]: { ...cleared, enabled: true, ...WIDEST[kind], ...narrow },
  };
}

function targetFor({ spec }: CloudflareDns, variant: number) {
  const value = nth(TARGETS, variant);
  if (variant % 5 === 4) return { ...NO_TARGET, tunnelRef: { name: TUNNEL } };
  if (variant % 3 === 2 && spec.source?.gatewayRoutes?.gatewayRefs) return { ...NO_TARGET, gatewayTarget: {} };
  return { ...NO_TARGET, externalTarget: { type: typeOf("address", value), value } };
}

/** Each is a new tunnel in Cloudflare. */
export function makeTunnel(world: World, cluster: Cluster, isStated: boolean) {
  const { name, id } = world.cloudflare.addTunnel(`tunnel-${world.cloudflare.tunnels.length}`);
  cluster.setTunnel({ name, domain: `${id}.cfargotunnel.com`, isStated });
}

/** The Secret is named after the resource, so that reading it shows whose pass begins. */
export function create(cluster: Cluster, { name, value }: (typeof SLOTS)[number], topics: Topic[]) {
  const source =
    name === "extra"
      ? { explicit: [{ hostname: HOSTNAMES[2], target: value }] }
      : Object.assign(sourceFor("HTTPRoute", true), ...topics.map(({ kind }) => sourceFor(kind, true)));
  const cloudflare = { accountId: ACCOUNT.id, secretRef: { name } };
  const externalTarget = { type: "A", value };
  cluster.create(name, specSchema.parse({ zones: [{ name: ZONES[0] }], cloudflare, externalTarget, source }));
}

function nameFor(family: Family, hostname: string) {
  return family === "NS" ? cutOver(hostname) : hostname;
}

/** A load balancer may have no address yet. */
function valuesFor({ kind, family }: Topic, variant: number) {
  return nth(kind === "Ingress" || kind === "Service" ? [...VALUES.address, []] : VALUES[family], variant);
}

export function askerFor(topic: Topic, namespace: Namespace, host: string, variant: number): Omit<Asker, "createdAt"> {
  const { kind, family } = topic;
  const hostname = nameFor(family, host);
  const name = `${kind}.${family}.${hostname}`.toLowerCase();
  const side = variant % 7 < 6 ? "edge" : "inner";
  return { kind, family, namespace, name, side, hostname, values: valuesFor(topic, variant), isValid: true };
}

/** Adds an entry, or else removes it. With `edits`, one that is there gets other values, or a bad one. */
function withEntry({ spec }: CloudflareDns, family: Family, hostname: string, variant: number, edits: boolean) {
  const { explicit = [], records = [] } = spec.source ?? {};
  const tags = nth(TAGS, variant >> 1) ?? undefined;
  if (family === "address") {
    const others = explicit.filter((entry) => entry.hostname !== hostname);
    const entry = { hostname, target: nth(TARGETS, variant), tags, proxied: variant % 3 === 0 || undefined };
    return { explicit: others.length < explicit.length && !edits ? others : [...others, entry] };
  }
  const ofType = records.filter(({ type }) => type === family);
  const before = ofType.find((entry) => entry.hostname === hostname) ?? (edits ? ofType[0] : undefined);
  const others = records.filter((entry) => entry !== before);
  const values = before && variant % 2 ? [...before.values, BAD_VALUE] : nth(VALUES[family], variant >> 1);
  return { records: before && !edits ? others : [...others, { hostname, type: family, ...before, values, tags }] };
}

export function approve(cluster: Cluster, name: string) {
  const { metadata, spec, status } = cluster.resources.get(name) ?? {};
  const key = APPROVALS[spec?.safety?.applyPolicy === "Manual" && !status?.plan?.sweeps ? 0 : 1];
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
  const record = [...patches, ...deletes].flatMap(({ id }) => zone?.get(id) ?? []).find(isData);
  if (!zone || !record) return;
  zone.update(record.id, { comment: "mine now" });
  world.noteChange(zone, undefined);
}

function editZone(world: World, zone: Zone, edit: () => unknown) {
  try {
    edit();
    world.noteChange(zone, undefined);
    world.note?.(
      `${zone.name} has ${JSON.stringify(zone.records.map((each) => [each.id, each.type, each.name, each.content, each.comment]))}`,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** Another owner gets to a name just before a batch that claims it. In half of the cases only its claim is left. */
export function outrun(world: World, zoneId: string, { posts }: BatchBody) {
  const zone = world.zone(zoneId);
  const record = posts.find((each) => familyOf(each) === "address");
  if (!record) return;
  const add = () => addForOtherOwner(zone, record.name, "address", [], OLD_OWNER);
  editZone(world, zone, Math.random() < 0.5 ? add : () => zone.add(claimFor(record.name, OLD_OWNER)));
}

function toggleRecord(world: World, zone: Zone, type: string, name: string, content: string) {
  const [record] = zone.at(name, type);
  editZone(world, zone, () => (record ? zone.remove(record.id) : zone.add({ type, name, content })));
}

/** An unrelated record that is listed first comes or goes, so every other row moves. */
export function shiftRows(world: World, zone: Zone) {
  toggleRecord(world, zone, "TXT", `0.${zone.name}`, '"unrelated"');
}

function claimFor(hostname: string, owner: string) {
  return { type: "TXT", name: `_cfgate.${hostname}`, content: `"heritage=cfgate,cfgate/owner=${owner}"` };
}

function addForOtherOwner(zone: Zone, name: string, family: Family, values: readonly string[], owner: string) {
  const records = (family === "address" ? ["192.0.2.9"] : values).map((value) => recordFor(name, family, value));
  if (owner === EXTERNAL_DNS) {
    const content = '"heritage=external-dns,external-dns/owner=legacy"';
    return zone.batch({ posts: [...records, { type: "TXT", name: registryName(name, family), content }] });
  }
  const marked = records.map((record) => ({ ...record, comment: `cfgate/owner=${owner}` }));
  return zone.batch({ posts: family === "address" ? [...marked, claimFor(name, owner)] : marked });
}

export function act(world: World, installations: Installation[], topics: Topic[], step: Step) {
  const { variant } = step;
  const slot = nth(SLOTS, nth([0, 1, 0, 0, 1, 2], step.who));
  const { cluster, process } = nth(installations, slot.site);
  const resource = cluster.resources.get(slot.name);
  const topic = nth(topics, step.topic);
  const { kind, family } = topic;
  const hostname = nameFor(family, nth(HOSTNAMES, step.name));
  const values = nth(VALUES[family], variant);
  const target = nth(TARGETS, variant);
  const editSpec = (spec: object) => cluster.edit(slot.name, { spec });
  const zone = nth(world.zones, hostname.includes(".sub.") ? step.who : 0);
  const byHand = (edit: () => unknown) => editZone(world, zone, edit);
  const namespace = nth(Object.keys(NAMESPACES) as Namespace[], variant);
  const { askers } = cluster.view;
  const asker = askers.length > 0 ? nth(askers, step.name) : undefined;
  const added = askerFor(topic, namespace, hostname, variant >> 1);
  const setEntry = (edits: boolean) =>
    resource && editSpec({ source: withEntry(resource, family, hostname, variant, edits) });
  const side = nth(SIDES, step.name);
  const setSelection = () => resource && editSpec({ source: selectionFor(resource, topic, side, variant) });
  const removeName = () => {
    const all = cluster.view.askers;
    for (const each of all) if (each.hostname === nth(all, step.name).hostname) cluster.removeAsker(each);
  };

  const actions: Record<Action, () => unknown> = {
    addAsker: () => cluster.setAsker(added),
    addAskerEverywhere: () => installations.map((each) => each.cluster.setAsker(added)),
    addRival: () => cluster.setAsker(asker ? askerFor(asker, namespace, asker.hostname, variant >> 1) : added),
    addFellow: () => {
      if (!asker) return;
      const fellow = askerFor(family === asker.family ? topic : asker, asker.namespace, asker.hostname, variant);
      cluster.setAsker({ ...fellow, name: `${fellow.name}-2` });
    },
    editAsker: () => asker && cluster.setAsker({ ...asker, values: valuesFor(asker, variant), isValid: true }),
    moveAsker: () => asker && cluster.setAsker({ ...asker, side: asker.side === "edge" ? "inner" : "edge" }),
    removeAsker: () => asker && cluster.removeAsker(asker),
    removeAllAskers: () => askers.map((each) => cluster.removeAsker(each)),
    mistypeAsker: () => cluster.setAsker({ ...(asker && variant % 4 ? asker : added), isValid: false }),
    loseAddresses: () =>
      askers
        .filter(({ kind, family, name }) => kind !== "HTTPRoute" && family === "address" && name.endsWith("-2"))
        .map((each) =>
          cluster.setAsker({ ...each, ...(each.kind === "DNSEndpoint" ? { isValid: false } : { values: [] }) }),
        ),
    toggleEntry: () => setEntry(false),
    editEntry: () => setEntry(true),
    toggleSource: () => resource && editSpec({ source: sourceFor(kind, !kindsOf(resource).includes(kind)) }),
    setSelection,
    changeGateway: () => {
      const name = nth(["edge", "edge", "inner"] as const, step.name);
      const isWhole = cluster.view.gateways?.some((each) => each.name === name && each.listener === LISTENER);
      cluster.setGateway(name, isWhole ? nth([undefined, "web"], variant) : LISTENER);
    },
    changeTunnel: () => {
      if (step.name % 2) editSpec({ ...NO_TARGET, tunnelRef: { name: TUNNEL } });
      if (cluster.view.tunnel && variant % 3 > 0) cluster.setTunnel(undefined);
      else makeTunnel(world, cluster, variant % 2 > 0);
    },
    toggleTunnelApi: () => {
      world.isTunnelApiDown = !world.isTunnelApiDown;
    },
    setTags: () => editSpec({ defaults: { tags: nth(TAGS, variant) } }),
    setTarget: () => resource && editSpec(targetFor(resource, variant)),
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
    deleteOrCreate: () => (resource ? remove(cluster, slot.name) : create(cluster, slot, topics)),
    orphan: () => remove(cluster, slot.name, { "cfgate.io/deletion-policy": "orphan" }),
    addByHand: () => {
      const other = variant % 5 ? family : nth(["address", "MX", "TXT"] as const, variant);
      const value = other === "address" ? target : nth(nth(VALUES[other], variant >> 1), variant);
      const proxied = other === "address" && variant % 3 === 0;
      byHand(() => zone.add({ ...recordFor(hostname, other, value), proxied }));
    },
    addForOtherOwner: () => {
      const owner = nth([EXTERNAL_DNS, OLD_OWNER], variant >> 2);
      byHand(() => addForOtherOwner(zone, hostname, family, values, owner));
    },
    editByHand: () => {
      const candidates = zone.records.filter((each) => isData(each) && familyOf(each) === family);
      const record = nth(candidates, step.name);
      if (!record) return;
      const edited = recordFor(record.name, family, family === "address" ? "192.0.2.8" : nth(values, variant));
      const edits = [edited, { comment: "mine now" }, { tags: ["by:hand"] }, edited, { comment: "mine now" }];
      byHand(() => zone.update(record.id, nth(edits, variant >> 1)));
    },
    deleteByHand: () => zone.size > 0 && byHand(() => zone.remove(nth(zone.records, variant).id)),
    toggleDelegation: () => {
      const parent = hostname.slice(hostname.indexOf(".") + 1);
      toggleRecord(world, zone, "NS", parent === zone.name ? hostname : parent, "ns.example.net");
    },
    crash: () => process.crash(),
    crashAndSelect: () => [process.crash(), setSelection()],
    removeAroundCrash: () => {
      removeName();
      after(2 * TIMES.withdrawDelayMs, () => [nth(installations, slot.site).process.crash(), removeName()]);
    },
    upsetWatches: () => {
      if (process.watches.isUpset) return process.watches.recover();
      world.counts["watch outages"]++;
      const { plural } = KINDS[kind];
      const plurals = nth(
        [[RESOURCES, plural], [kind === "HTTPRoute" && step.name % 2 ? GATEWAYS : plural], [RESOURCES]],
        variant,
      );
      process.watches.upset({ kind: nth(OUTAGES, variant), plurals });
    },
  };
  world.note?.(`PERSON ${step.action}: ${cluster.name}/${slot.name}, ${hostname} (${family}), variant ${variant}`);
  actions[step.action]();
  const edited = cluster.resources.get(slot.name);
  if (edited !== resource) world.note?.(`it has ${JSON.stringify([edited?.metadata.annotations, edited?.spec])}`);
}
