// The only writer of a resource's status and metadata. Each write carries the resourceVersion, so a
// stale leader or a stale cache fails here, before anything reaches Cloudflare.
import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { Problem } from "../api/reasons.ts";
import { MAX_PENDING_WRITES, type PendingWrite, type Status, type ZoneStatus } from "../api/status.ts";
import { compareText } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import type { MetadataPatch, Store } from "../kube/store.ts";
import { type Owner, ownStatus } from "../ownership/owner.ts";
import { fateOf } from "../plan/intents.ts";
import { timestamp } from "./conditions.ts";
import type { Memory } from "./memory.ts";
import { hasSettled } from "./observe.ts";
import type { Survey } from "./survey.ts";
import { LAG_MS } from "./unconfirmed.ts";
import type { ZoneIdentity } from "./visit.ts";
import { recordedZones } from "./zones.ts";

function crdOutdated(): Problem {
  return new Problem(
    "CRDOutdated",
    "the installed CloudflareDNS CRD drops status.zones, so writes could not be tracked; apply the CRD that comes with this release",
  );
}

function nonEmpty<T>(items: readonly T[]): T[] | undefined {
  return items.length > 0 ? [...items] : undefined;
}

/** The top-level fields in which `next` differs, as a merge patch. */
function difference(stored: Status, next: Status): Record<string, unknown> {
  const patch: Record<string, unknown> = {};
  for (const field of new Set([...Object.keys(stored), ...Object.keys(next)]) as Set<keyof Status>) {
    const [before, after] = [stored[field], next[field]];
    if (before === after) continue;
    const plain: unknown = JSON.parse(JSON.stringify(after ?? null));
    if (isDeepStrictEqual(before ?? null, plain)) continue;
    // Objects are merged, so the keys that one has lost must be named.
    const lost =
      before && after && typeof before === "object" && !Array.isArray(before) ? Object.keys(before) : undefined;
    patch[field] = lost ? { ...Object.fromEntries(lost.map((key) => [key, null])), ...(plain as object) } : plain;
  }
  return patch;
}

export class Journal {
  readonly openedAt = Date.now();
  readonly #store: Store;
  readonly #memory: Memory;
  readonly #log: Logger;
  readonly #settleMs: number;
  readonly #zones: Map<string, ZoneStatus>;
  /** Zones that this pass added for a batch, and to which no write can have landed. */
  readonly #unwritten = new Set<string>();
  #resource: CloudflareDns;
  #status: Status;
  /** Writes whose outcome is not known. */
  #open: readonly PendingWrite[];

  constructor(resource: CloudflareDns, store: Store, memory: Memory, settleMs: number, log: Logger) {
    this.#store = store;
    this.#memory = memory;
    this.#log = log;
    this.#settleMs = settleMs;
    this.#resource = resource;
    this.#status = ownStatus(resource);
    this.#zones = recordedZones(this.#status);
    for (const zone of memory.unextendedZones.values()) if (this.#zones.has(zone.id)) this.#zones.set(zone.id, zone);
    this.#open = (this.#status.pendingWrites ?? []).filter(({ operationId }) => !memory.answered.has(operationId));
  }

  get resource(): CloudflareDns {
    return this.#resource;
  }

  get status(): Status {
    return this.#status;
  }

  /** Every zone that may hold records of the resource. */
  get zones(): ZoneStatus[] {
    return [...this.#zones.values()]
      .map((zone) => this.#withUnseenWrites(zone))
      .sort((a, b) => compareText(a.name, b.name) || compareText(a.id, b.id));
  }

  get openIntents(): readonly PendingWrite[] {
    return this.#open;
  }

  /** Whether a write that got no answer may still land in the zone. */
  isUnsettled(zoneId: string): boolean {
    return this.#zones.get(zoneId)?.settlesAt !== undefined || this.#open.some((intent) => intent.zoneId === zoneId);
  }

  /** The owner is saved with whichever write comes first. */
  sign({ id, prefix }: Owner): void {
    this.#status = { ...this.#status, ownerId: id, ownershipPrefix: prefix };
  }

  async holdFinalizer(): Promise<void> {
    const { finalizers = [] } = this.#resource.metadata;
    if (!finalizers.includes(KEYS.finalizer))
      await this.#patchMetadata({ finalizers: [...finalizers, KEYS.finalizer] });
  }

  async releaseFinalizer(): Promise<void> {
    await this.#patchMetadata({
      finalizers: this.#resource.metadata.finalizers?.filter((name) => name !== KEYS.finalizer),
    });
  }

  /** After `CRDOutdated`, a dry run tells whether the CRD has been upgraded, with no write and no call to Cloudflare. */
  async checkCrd(): Promise<void> {
    if (!this.#status.conditions?.some(({ reason }) => reason === "CRDOutdated")) return;
    const trial = await this.#store.patchStatus(
      this.#resource,
      { zones: [{ id: "trial", name: "trial" }] },
      { dryRun: true },
    );
    if (!trial.status?.zones) throw crdOutdated();
  }

  /** The approval is stored before its annotation goes and before anything is written, so a crash loses nothing. */
  async useApproval(annotation: string, gates: Pick<Status, "plan" | "approval">): Promise<void> {
    await this.save(gates);
    await this.#patchMetadata({ annotations: { [annotation]: null } });
  }

  /** Makes intents durable. Until `noteSending`, they count as never sent. */
  async intend({ id, name }: ZoneIdentity, intents: readonly PendingWrite[]): Promise<void> {
    if (!this.#zones.has(id)) this.#unwritten.add(id);
    this.#zones.set(id, { ...this.#zones.get(id), id, name });
    if (this.#open.length + intents.length > MAX_PENDING_WRITES) {
      // An unreadable zone must not block the others. Its records carry our marker, so a later listing finds them.
      for (const { zoneId } of this.#open) this.#awaitLateWrites(zoneId);
      this.#open = [];
    }
    this.noteAnswer(intents);
    await this.save({ pendingWrites: [...this.#open, ...intents] });
  }

  noteSending(intents: readonly PendingWrite[]): void {
    for (const { operationId } of intents) this.#memory.answered.delete(operationId);
    this.#open = [...this.#open, ...intents];
  }

  noteWritten(zoneId: string): void {
    this.#unwritten.delete(zoneId);
  }

  noteAnswer(intents: readonly PendingWrite[]): void {
    for (const { operationId } of intents) this.#memory.answered.add(operationId);
    this.#open = this.#open.filter(({ operationId }) => !this.#memory.answered.has(operationId));
  }

  /** Decides what became of each open intent whose name has been read since. */
  settle(survey: Survey): void {
    for (const zone of this.#zones.values()) {
      const lookedAgain = hasSettled(zone, this.openedAt) && survey.visitOf(zone.id)?.wasListed;
      if (lookedAgain) this.#zones.set(zone.id, { id: zone.id, name: zone.name });
    }
    const awaitingOthers = new Set([...this.#zones.values()].filter(({ settlesAt }) => settlesAt).map(({ id }) => id));
    this.#open = this.#open.filter((intent) => {
      const records = survey.isFresh(intent) && survey.visitOf(intent.zoneId)?.records;
      if (!records) return true;
      const fate = fateOf(intent, records, survey.basis.rules, awaitingOthers.has(intent.zoneId));
      this.#log.info({ ...intent, fate }, "settled an unanswered write");
      if (fate === "missing") this.#memory.unconfirmed.suspect(intent, Date.now() + Math.min(this.#settleMs, LAG_MS));
      if (fate !== "landed") this.#awaitLateWrites(intent.zoneId);
      return false;
    });
  }

  /** Adds the zones where our markers were seen, and forgets those that are known to hold nothing of ours. */
  updateZones(survey: Survey): void {
    const marked = survey.markedZones;
    const unconfirmed = new Set(this.#memory.unconfirmed.changes.map(({ zoneId }) => zoneId));
    for (const { zone, wasListed } of survey.visits.filter((visit) => visit.records && survey.knows(visit.zone.id))) {
      const { id, name, origin } = zone;
      const mayForget = (origin === "former" && wasListed) || this.#unwritten.has(id);
      const vacated = mayForget && !marked.has(id) && !unconfirmed.has(id) && !this.isUnsettled(id);
      if (vacated) this.#zones.delete(id);
      else if (marked.has(id) || this.#zones.has(id)) this.#zones.set(id, { ...this.#zones.get(id), id, name });
    }
  }

  /** Saves `fields` together with the zones, and the intents of writes that are unanswered or unseen. */
  async save(fields: Status, { report } = { report: false }): Promise<void> {
    const zones = nonEmpty(this.zones);
    const pending = [...this.#open, ...this.#memory.unconfirmed.intents].slice(0, MAX_PENDING_WRITES);
    await this.#write({ ...this.#status, zones, pendingWrites: nonEmpty(pending), ...fields }, report);
    if (zones && !this.#status.zones) throw crdOutdated();
  }

  /** For a pass that stopped early: the intents stay as they were saved. */
  async saveHalted(fields: Status): Promise<void> {
    const unanswered = this.#status.pendingWrites?.filter(({ operationId }) => !this.#memory.answered.has(operationId));
    const zones = this.#status.zones && nonEmpty(this.zones);
    await this.#write({ ...this.#status, zones, pendingWrites: nonEmpty(unanswered ?? []), ...fields }, true);
  }

  async #write(next: Status, report: boolean): Promise<void> {
    const patch = difference(this.#resource.status ?? {}, next);
    const isNews = Object.keys(patch).some((field) => field !== "adoption");
    if (!isNews && (!("adoption" in patch) || this.#memory.crdDropsAdoption)) return;
    if (report && isNews) patch.lastSyncTime = timestamp();
    const { unextendedZones } = this.#memory;
    const extended = [...this.#zones.values()].filter((zone) => this.#withUnseenWrites(zone) !== zone);
    for (const zone of extended) unextendedZones.set(zone.id, zone);
    this.#adopt(await this.#store.patchStatus(this.#resource, patch));
    this.#status = this.#resource.status ?? {};
    for (const id of unextendedZones.keys()) if (!extended.some((zone) => zone.id === id)) unextendedZones.delete(id);
    if (patch.adoption) this.#memory.crdDropsAdoption = !this.#status.adoption;
    const saved = new Set(this.#status.pendingWrites?.map(({ operationId }) => operationId));
    for (const operationId of this.#memory.answered)
      if (!saved.has(operationId)) this.#memory.answered.delete(operationId);
  }

  async #patchMetadata(patch: MetadataPatch): Promise<void> {
    this.#adopt(await this.#store.patchMetadata(this.#resource, patch));
  }

  #adopt(resource: CloudflareDns): void {
    this.#resource = this.#memory.saved = resource;
  }

  /** The status has no room for every intent, so `settlesAt` is what carries an unseen write over a restart. */
  #withUnseenWrites(zone: ZoneStatus): ZoneStatus {
    const deadline = this.#memory.unconfirmed.deadline(zone.id);
    if (deadline === undefined || (zone.settlesAt && Date.parse(zone.settlesAt) >= deadline)) return zone;
    return { ...zone, settlesAt: new Date(deadline).toISOString() };
  }

  #awaitLateWrites(id: string): void {
    this.#memory.unextendedZones.delete(id);
    const settlesAt = new Date(Date.now() + this.#settleMs).toISOString();
    this.#zones.set(id, { id, name: this.#zones.get(id)?.name ?? id, settlesAt });
  }
}
