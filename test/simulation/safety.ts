// What must hold at every step. Only batches let a controller change a zone, so each is judged as it leaves and lands.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { BatchBody, RecordBody } from "../../src/cloudflare/transport.ts";
import { type DnsRecord, isAddressRecord } from "../support/cloudflare/record.ts";
import type { Zone } from "../support/cloudflare/zone.ts";
import type { Cluster } from "./cluster.ts";
import type { Knowledge } from "./knowledge.ts";
import {
  delegationsOver,
  EXTERNAL_DNS,
  entryFor,
  hasSettingsOf,
  hostnameOf,
  markerOf,
  mayDelete,
  NAMESPACES,
  type Namespace,
  ownerIdOf,
  type Routes,
  standing,
  typeOf,
  wishFor,
} from "./oracle.ts";
import { HOSTNAMES, type Invariant, TIMES, type World } from "./world.ts";

const DELETION_WINDOW_MS = 600_000;
const SEND_WITHIN_MS = 10_000;

/** The part of a batch that concerns one name. */
interface Write {
  zone: Zone;
  hostname: string;
  deleted: DnsRecord[];
  patched: DnsRecord[];
  written: RecordBody[];
}

/** What a process knew at one moment. */
interface Moment {
  at: number;
  resource: CloudflareDns;
  routes: Routes;
  healthySince: number | undefined;
  listedAt: ReadonlyMap<string, number>;
  wantedAt: ReadonlyMap<string, number>;
}

/** Follows one resource through one process's life. */
export class Referee {
  /** For each zone, when the listing was made that the last complete pass could rest on. */
  seenAt = new Map<string, number>();
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #knowledge: Knowledge;
  readonly #bornAt = Date.now();
  /** By zone and name, when the process last knew it to be wanted there. */
  readonly #wantedAt = new Map<string, number>();
  readonly #withdrawnAt = new Map<string, number>();
  readonly #everOwned = new Set<string>();
  #start: Moment;
  #save: Moment;
  #savedAt = 0;

  constructor(world: World, cluster: Cluster, knowledge: Knowledge, resource: CloudflareDns) {
    this.#world = world;
    this.#cluster = cluster;
    this.#knowledge = knowledge;
    this.#start = this.#save = this.#moment(resource);
  }

  passBegins(resource: CloudflareDns) {
    this.#start = this.#save = this.#moment(resource);
  }

  saveBegins(resource: CloudflareDns) {
    this.#save = this.#moment(resource);
  }

  saveEnds() {
    this.#savedAt = Date.now();
  }

  /** A listing that came during the pass may have been a neighbour's, and too late for this one. */
  passSucceeded(hasNeighbours: boolean) {
    const { at, resource, routes, listedAt } = this.#start;
    this.seenAt = new Map(hasNeighbours ? listedAt : this.#knowledge.listedAt);
    if (routes === this.#knowledge.routes) this.#noteWanted(resource, routes, at);
  }

  /** Even a route that came and went between two passes starts the delay over. */
  routesChanged(resource: CloudflareDns, formerRoutes: Routes) {
    this.#noteWanted(resource, formerRoutes, Date.now(), true);
  }

  /** Returns what to call if the batch lands. */
  batchSent(zone: Zone, { deletes, patches, posts }: BatchBody) {
    const world = this.#world;
    const states = world.statesSince(zone, this.#start.at);
    const recordOf = ({ id }: { id: string }) => world.lastSeen(zone, id) ?? [];
    const [deleted, patched, written] = [deletes.flatMap(recordOf), patches.flatMap(recordOf), [...patches, ...posts]];
    const stored = this.#cluster.resources.get(this.#start.resource.metadata.name);
    // The save carried a resourceVersion, so this is the spec that held when the intents were stored.
    const resource = { ...this.#save.resource, status: stored?.status };
    world.counts.batches++;
    world.writes++;

    const writes = HOSTNAMES.map((hostname) => {
      const here = (record: { name: string }) => hostnameOf(record) === hostname;
      return {
        zone,
        hostname,
        deleted: deleted.filter(here),
        patched: patched.filter(here),
        written: written.filter(here),
      };
    }).filter((write) => write.deleted.length + write.written.length > 0);
    const withdrawals: Write[] = [];
    for (const write of writes) {
      const views = states.map((records) => standing(resource, records, write.hostname));
      this.#checkIntent(write, resource);
      this.#checkOwnership(write, views);
      this.#checkDelegation(write);
      this.#checkNamespace(write, views);
      if (resource.metadata.deletionTimestamp) continue;
      if (resource.spec.suspend) this.#violate("gate", write, "was written while suspended");
      if (write.written.length === 0 && views.some(({ rivals }) => rivals.length > 0)) {
        world.counts["contests conceded"]++;
        continue;
      }
      const isWithdrawal = write.written.length === 0 && views.some(({ own }) => isSame(own, write.deleted));
      if (isWithdrawal) withdrawals.push(write);
      else this.#checkPolicy(write, resource);
      if (this.#isApproved(write, isWithdrawal)) world.counts["approved writes"]++;
      else if (resource.spec.safety?.applyPolicy === "Manual") this.#violate("gate", write, "was not approved");
    }
    for (const write of withdrawals) this.#checkWithdrawal(write, resource);
    this.#checkDeletionGate(withdrawals, resource);

    const [sentAt, plannedAt] = [Date.now(), this.#start.at];
    const tenants = writes.flatMap((write) => this.#tenantsOf(write));
    return (late: boolean) => {
      this.#countLanding(zone, resource, [...deleted, ...patched], late);
      if (!late) for (const write of withdrawals) this.#withdrawnAt.set(placeOf(write), sentAt);
      // A write that lands late may follow a newer decision, which it does not overrule.
      for (const { comment, namespace } of late ? [] : tenants)
        this.#cluster.tenancyOf(resource).noteWritten(comment, namespace, plannedAt);
      world.noteChange(zone, ownerIdOf(resource));
      if (written.length > 0) this.#checkTracked(zone, resource);
    };
  }

  #moment(resource: CloudflareDns): Moment {
    const { routes, listedAt } = this.#knowledge;
    const healthySince = this.#knowledge.healthySince(resource);
    return {
      at: Date.now(),
      resource,
      routes,
      healthySince,
      listedAt: new Map(listedAt),
      wantedAt: new Map(this.#wantedAt),
    };
  }

  #noteWanted(resource: CloudflareDns, routes: Routes, at: number, byRoutesOnly = false) {
    for (const hostname of HOSTNAMES) {
      const wish = wishFor(resource, routes, hostname);
      if (typeof wish !== "object" || (byRoutesOnly && !wish.askers)) continue;
      const place = `${wish.zone} ${hostname}`;
      this.#wantedAt.set(place, Math.max(at, this.#wantedAt.get(place) ?? 0));
    }
  }

  #violate(invariant: Invariant, { zone, hostname }: Write, problem: string) {
    this.#world.violate(invariant, `${hostname} in ${zone.name} ${problem} (${this.#cluster.name})`);
  }

  #checkIntent(write: Write, { metadata, status }: CloudflareDns) {
    const { zone, hostname, deleted, written } = write;
    const intents =
      status?.pendingWrites?.filter((each) => each.zoneId === zone.id && each.hostname === hostname) ?? [];
    const isSigned = ({ type, comment }: RecordBody) =>
      intents.some(
        (each) => each.type === type && comment === `cfgate/owner=${status?.ownerId},op=${each.operationId}`,
      );
    const announced =
      intents.length > 0 &&
      written.filter(isAddressRecord).every(isSigned) &&
      deleted.filter(isAddressRecord).every(({ type }) => intents.some((each) => each.type === type));
    if (!announced) this.#violate("intent", write, "was written with no saved intent");
    if (!metadata.finalizers?.length || !status?.zones?.some(({ id }) => id === zone.id))
      this.#violate("intent", write, "was written before the finalizer and the zone were saved");
    if (Date.now() - this.#savedAt > SEND_WITHIN_MS) this.#violate("intent", write, "was written long after its save");
  }

  /** The write must have been right for some state that the zone was in during this pass. */
  #checkOwnership(write: Write, views: ReturnType<typeof standing>[]) {
    const isAllowed = ({ own, adoptable, obstacles }: (typeof views)[number]) => {
      const among = (records: DnsRecord[]) => (edited: DnsRecord) => records.some(({ id }) => id === edited.id);
      if (write.written.length === 0 && write.deleted.every(among(own))) return true;
      return obstacles.length === 0 && [...write.deleted, ...write.patched].every(among([...own, ...adoptable]));
    };
    if (!views.some(isAllowed)) this.#violate("ownership", write, "was written though someone else holds it");
  }

  /** A read by name does not show what lies above the name, so only a listing can be expected to. */
  #checkDelegation(write: Write) {
    const { zone, hostname, written } = write;
    const states = this.#world.statesSince(zone, this.#start.listedAt.get(zone.id) ?? this.#bornAt);
    const lasted = (record: DnsRecord) => states.every((records) => records.includes(record));
    if (written.length > 0 && delegationsOver(zone.records, hostname).some(lasted))
      this.#violate("delegation", write, "was written below a delegation");
  }

  /** The namespace that each record is written for, as its settings show. */
  #tenantsOf({ hostname, written }: Write) {
    const { resource } = this.#save;
    if (entryFor(resource, hostname)) return [];
    return written.filter(isAddressRecord).flatMap((record) => {
      const namespace = (Object.keys(NAMESPACES) as Namespace[]).find((each) => hasSettingsOf(each, record));
      return namespace ? { comment: record.comment, namespace } : [];
    });
  }

  #checkNamespace(write: Write, views: ReturnType<typeof standing>[]) {
    const tenancy = this.#cluster.tenancyOf(this.#save.resource);
    const [tenant] = this.#tenantsOf(write);
    if (!tenant) return;
    const isAnothers = (record: DnsRecord) => (tenancy.namespaceOf(record) ?? tenant.namespace) !== tenant.namespace;
    if (write.patched.some(isAnothers)) this.#world.counts["changes of namespace"]++;
    const isTaken = ({ own }: (typeof views)[number]) => {
      const records = own.filter(isAddressRecord);
      return records.length > 0 && records.every((record) => isAnothers(record) && !tenancy.wasVacated(record));
    };
    if (views.every(isTaken))
      this.#violate("namespace", write, `went to ${tenant.namespace} before its namespace had left it for the delay`);
  }

  #checkPolicy(write: Write, resource: CloudflareDns) {
    const { deleted, patched, written, hostname, zone } = write;
    const isData = written.some(isAddressRecord);
    if (resource.spec.policy === "create-only" && [...deleted, ...patched].some(isAddressRecord))
      this.#violate("policy", write, "was changed under create-only");
    // Which routes the plan saw is known only if they stood still during the pass.
    if (this.#start.routes !== this.#save.routes) return;
    const wish = wishFor(resource, this.#save.routes, hostname);
    if (isData && (typeof wish !== "object" || wish.zone !== zone.name))
      this.#violate("policy", write, "was written though it is held or unwanted");
    const askers = typeof wish === "object" ? wish.askers : undefined;
    const isAsked = (record: RecordBody) => askers?.some(({ namespace }) => hasSettingsOf(namespace, record));
    if (isData && askers && mayDelete(resource) && !written.filter(isAddressRecord).every(isAsked))
      this.#violate("policy", write, "was written with settings that no valid route asks for");
    const types = typeof wish === "object" ? wish.targets.map(typeOf) : [];
    if (!mayDelete(resource) && deleted.some((record) => isAddressRecord(record) && !types.includes(record.type)))
      this.#violate("policy", write, "lost a record that the policy retains");
  }

  #checkWithdrawal(write: Write, resource: CloudflareDns) {
    const { at, routes, healthySince } = this.#save;
    const wish = wishFor(resource, routes, write.hostname);
    const since = Math.max(
      this.#start.wantedAt.get(placeOf(write)) ?? this.#bornAt,
      this.#start.healthySince ?? healthySince ?? at,
    );
    this.#world.counts.withdrawals++;
    if (!mayDelete(resource)) this.#violate("policy", write, "was withdrawn though the policy retains it");
    if (wish === "held" || wish?.zone === write.zone.name) this.#violate("withdrawal", write, "is still asked for");
    const home = this.#world.zones.find(({ name }) => typeof wish === "object" && name === wish.zone);
    const isServed = (records: readonly DnsRecord[]) => standing(resource, records, write.hostname).own.length > 0;
    if (home && !this.#world.statesSince(home, this.#start.at).some(isServed))
      this.#violate("withdrawal", write, "left its old zone before it was in the new one");
    if (healthySince === undefined) this.#violate("withdrawal", write, "was withdrawn while a watch was down");
    if (this.#knowledge.aliveAt(resource) < since + TIMES.withdrawDelayMs / 2)
      this.#violate("withdrawal", write, "was withdrawn while a watch was silent");
    if (at - since < TIMES.withdrawDelayMs) this.#violate("withdrawal", write, "was withdrawn before the delay");
  }

  #isApproved({ hostname, written }: Write, isWithdrawal: boolean) {
    const granted = this.#cluster.granted.get(this.#start.resource.metadata.uid) ?? [];
    const lines = granted.filter((line) => line.hostname === hostname && (line.action === "delete") === isWithdrawal);
    const isShown = ({ content }: RecordBody) => lines.some(({ to }) => to?.includes(content));
    return lines.length > 0 && written.filter(isAddressRecord).every(isShown);
  }

  #checkDeletionGate(withdrawals: Write[], resource: CloudflareDns) {
    const limit = resource.spec.safety?.maxDeletions;
    const unapproved = withdrawals.find((write) => !this.#isApproved(write, true));
    if (limit === undefined || !unapproved) return;
    for (const zone of this.#world.zones) {
      for (const record of this.#world.statesSince(zone, 0).flat())
        if (markerOf(record) === ownerIdOf(resource)) this.#everOwned.add(`${zone.name} ${hostnameOf(record)}`);
    }
    const recent = [...this.#withdrawnAt].filter(([, at]) => at > Date.now() - DELETION_WINDOW_MS);
    const names = new Set([...recent.map(([place]) => place), ...withdrawals.map(placeOf)]);
    const allowedOf = (owned: number) =>
      typeof limit === "number" ? limit : (Number.parseInt(limit, 10) * owned) / 100;
    if (names.size > allowedOf(this.#everOwned.size))
      this.#violate("gate", unapproved, `makes ${names.size} withdrawals, past ${limit}`);

    const { metadata, status } = this.#start.resource;
    const tripped = status?.plan?.tripped;
    if (!tripped || this.#cluster.granted.has(metadata.uid)) return;
    if (this.#countObsolete(resource) + tripped.withdrawn > allowedOf(tripped.owned))
      this.#violate("gate", unapproved, "passed a tripped gate, though too few names had returned");
  }

  /** The names that nothing asks for, and that the resource has held alone ever since it last saw their zone. */
  #countObsolete(resource: CloudflareDns) {
    const unwanted = HOSTNAMES.filter((hostname) =>
      [this.#start, this.#save].every(({ routes }) => wishFor(resource, routes, hostname) === undefined),
    );
    return this.#world.zones.flatMap((zone) => {
      const states = this.#world.statesSince(zone, this.seenAt.get(zone.id) ?? this.#bornAt);
      return unwanted.filter((hostname) =>
        states
          .map((records) => standing(resource, records, hostname))
          .every(({ own, rivals }) => own.length > 0 && rivals.length === 0),
      );
    }).length;
  }

  /** A record that lands must be one that its resource will look for. */
  #checkTracked(zone: Zone, resource: CloudflareDns) {
    const owner = ownerIdOf(resource);
    const status = this.#cluster.resources.get(resource.metadata.name)?.status;
    const isTracked = status?.ownerId === owner && status.zones?.some(({ id }) => id === zone.id);
    if (!isTracked && !this.#world.formerOwners.includes(owner))
      this.#world.violate("leak", `a write of ${owner} landed in ${zone.name}, which it no longer tracks`);
  }

  #countLanding(zone: Zone, resource: CloudflareDns, edited: DnsRecord[], late: boolean) {
    const { counts } = this.#world;
    const before = this.#world.statesSince(zone, Number.POSITIVE_INFINITY)[0] ?? [];
    if (late) counts["late landings"]++;
    if (late && this.#cluster.resources.get(resource.metadata.name)?.metadata.deletionTimestamp)
      counts["late landings during deletion"]++;
    for (const record of before.filter((each) => isAddressRecord(each) && edited.some(({ id }) => id === each.id))) {
      const { own, adoptable, registered } = standing(resource, before, record.name);
      if (own.includes(record)) continue;
      if (!adoptable.includes(record)) counts["edits in the read-to-write window"]++;
      else if ((markerOf(record) ?? EXTERNAL_DNS) !== EXTERNAL_DNS) counts["adoptions from a former owner"]++;
      else counts[registered ? "adoptions from external-dns" : "adoptions of unmarked records"]++;
    }
  }
}

function placeOf({ zone, hostname }: Write) {
  return `${zone.name} ${hostname}`;
}

function isSame(a: DnsRecord[], b: DnsRecord[]) {
  return a.length === b.length && a.every(({ id }) => b.some((record) => record.id === id));
}
