// What must hold once the faults have stopped and a resource has seen its zones.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import { type DnsRecord, isAddressRecord } from "../support/cloudflare/record.ts";
import type { Zone } from "../support/cloudflare/zone.ts";
import {
  delegationsOver,
  hasSettingsOf,
  markerOf,
  mayDelete,
  type Routes,
  standing,
  typeOf,
  type Wish,
  wishFor,
} from "./oracle.ts";
import { HOSTNAMES, type World } from "./world.ts";

type Standing = ReturnType<typeof standing>;

function publishedFault(
  resource: CloudflareDns,
  { targets, askers }: Extract<Wish, object>,
  found: Standing,
  reported: string[],
) {
  const { own, adoptable, obstacles, registered } = found;
  const says = (status: string) => (reported.includes(status) ? undefined : `is not reported as ${status}`);
  if (obstacles.length > 0) return says("Failed");
  // An abandoned marker of external-dns may stop the adoption of a record that it does not describe.
  if (registered && adoptable.length > 0 && reported.includes("Failed")) return undefined;

  const present = [...own, ...adoptable].filter(isAddressRecord);
  const types = targets.map(typeOf);
  const relevant = mayDelete(resource) ? present : present.filter(({ type }) => types.includes(type));
  const isAsAsked = (record: DnsRecord) =>
    targets.includes(record.content) &&
    (askers?.some(({ namespace }) => hasSettingsOf(namespace, record)) ?? record.proxied);
  const isExact = relevant.length === targets.length && relevant.every(isAsAsked);
  const clashes = present.some(({ type }) => (type === "CNAME") !== types.includes("CNAME"));
  const frozen = resource.spec.policy === "create-only" && (adoptable.length > 0 || (relevant.length > 0 && !isExact));
  if (frozen || (clashes && !mayDelete(resource))) return says("Skipped");

  if (!isExact || adoptable.length > 0) return `does not point at ${targets.join()} alone, with the settings asked for`;
  if (resource.spec.ownership?.txtRecord?.enabled !== false && own.every(isAddressRecord)) return "has no claim";
  return says("Synced");
}

/** Of the routes that ask for a name, only those of the namespace that the status gives it to have a say. */
function decidingRoutes(world: World, { status }: CloudflareDns, routes: Routes, hostname: string) {
  const asking = routes?.filter((route) => route.hostname === hostname) ?? [];
  const sources = status?.records
    ?.filter((entry) => entry.hostname === hostname)
    .map(({ source }) => source?.namespace);
  const tenant = asking.find(({ namespace }) => sources?.includes(namespace));
  if (!tenant) return routes;
  if (asking.length > 1) world.counts["names shared by namespaces at rest"]++;
  return [tenant];
}

function nameFault(world: World, resource: CloudflareDns, routes: Routes, zone: Zone, hostname: string) {
  const { status } = resource;
  const wish = wishFor(resource, decidingRoutes(world, resource, routes, hostname), hostname);
  const found = standing(resource, zone.records, hostname);
  const isMarked = found.own.length > 0;
  const entries = status?.records?.filter((entry) => entry.hostname === hostname) ?? [];
  if (isMarked && !status?.zones?.some(({ id }) => id === zone.id)) return "is in a zone that the status does not list";
  if (typeof wish === "object" && wish.zone === zone.name) {
    const reported = entries.filter(({ zoneId = zone.id }) => zoneId === zone.id).map((entry) => entry.status);
    if (delegationsOver(zone.records, hostname).length === 0) return publishedFault(resource, wish, found, reported);
    world.counts["delegated names at rest"]++;
    return reported.includes("Failed") ? undefined : "is delegated, but is not reported as Failed";
  }
  if (!isMarked || wish === "held" || !mayDelete(resource)) return undefined;
  const home = world.zones.find(({ name }) => name === wish?.zone);
  const isMoving =
    home &&
    [...standing(resource, home.records, hostname).obstacles, ...delegationsOver(home.records, hostname)].length > 0;
  return isMoving ? undefined : "is not wanted there, but was not withdrawn";
}

/** Why the resource is not at rest, if it is not. */
export function restFault(world: World, resource: CloudflareDns, routes: Routes) {
  const { metadata, status = {} } = resource;
  if (metadata.deletionTimestamp) return "is still being deleted";
  if (status.observedGeneration !== metadata.generation) return "reports on an old spec";
  if (status.pendingWrites || status.zones?.some(({ settlesAt }) => settlesAt)) return "has unsettled writes";
  if (status.plan || status.approval) return "still has a plan or an approval";
  for (const zone of world.zones) {
    for (const hostname of HOSTNAMES) {
      const fault = nameFault(world, resource, routes, zone, hostname);
      if (fault) return `${hostname} in ${zone.name} ${fault}`;
    }
  }
  const isReady = status.conditions?.find(({ type }) => type === "Ready")?.status === "True";
  const troubled = status.records?.some((entry) => entry.status === "Failed" || entry.status === "Pending");
  if (isReady && troubled) return "is Ready with a name that is not Synced";
  if (!isReady && !troubled && !status.pendingRecords) return "is not Ready, though every name is Synced";
  return undefined;
}

/** A name that two living owners both still mark. */
export function contestedName(world: World, resources: CloudflareDns[]) {
  const isLiving = (owner: string | undefined) => resources.some(({ status }) => status?.ownerId === owner);
  return HOSTNAMES.find((hostname) =>
    world.zones.some(({ records }) =>
      resources.some((resource) => {
        const { own, rivals } = standing(resource, records, hostname);
        return own.length > 0 && rivals.map(markerOf).some(isLiving);
      }),
    ),
  );
}
