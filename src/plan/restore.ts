// Brings record sets back to their saved form, and keeps sync from changing them again.

import { isDeepStrictEqual } from "node:util";
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { zoneNames } from "../api/cloudflare-dns.ts";
import { pending } from "../api/hold.ts";
import type { SourceRef, ZoneStatus } from "../api/status.ts";
import type { DesiredSet } from "../desired/desired-set.ts";
import type { SetKey } from "../dns/record-sets.ts";
import type { DnsRecord, RecordValues, ZoneRecords } from "../dns/records.ts";
import { sameValue, satisfies } from "../dns/records.ts";
import { printable } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { mayAdopt } from "../ownership/adoption.ts";
import { mainObstacle } from "../ownership/describe.ts";
import { isData, readComment } from "../ownership/markers.ts";
import type { Foreign } from "../ownership/ownership.ts";
import { isMarked } from "../ownership/ownership.ts";
import { readRegistry } from "../ownership/registries.ts";
import type { NextRecord, Operation } from "./change.ts";
import { claimOperations, remove } from "./converge.ts";
import type { Decision, Outcome, PlannerInput, SetInZone, Verdict } from "./decision.ts";
import { blocked, decisionOf, delegationVerdict, setInZone } from "./decision.ts";

/** Someone else's record, to be written with its own comment. */
export type VerbatimRecord = NextRecord & { readonly comment: string };

/** A record set in one zone, as a backup has it. */
export interface SavedForm {
  readonly serial: number;
  readonly zoneId: string;
  readonly zone: string;
  readonly source: SourceRef | undefined;
  /** These come back with the present owner's markers. */
  readonly own: readonly NextRecord[];
  /** Markers included. */
  readonly foreign: readonly VerbatimRecord[];
}

export type Restore = ReadonlyMap<SetKey, readonly SavedForm[]>;

interface PinnedSet {
  readonly desired: DesiredSet;
  readonly source: SourceRef | undefined;
  readonly forms: readonly SavedForm[];
  /** What would be decided if the restore had only other sets. */
  readonly synced: readonly Decision[];
  /** What would be decided with no restore. */
  readonly unpinned: readonly Decision[];
}

/** Such a form is no reason to remove a record, or to keep one from being published. */
export function isMarkerOnly({ own, foreign }: SavedForm): boolean {
  return own.length === 0 && foreign.length > 0 && !foreign.some(isData);
}

/** The record in the zone that is `saved`, if it is there. */
export function findVerbatim(zone: ZoneRecords, saved: NextRecord): DnsRecord | undefined {
  return zone.get(saved.name)?.find((record) => sameValue(record, saved) && record.comment === saved.comment);
}

/** A record whose value stays keeps its ID, and the others are reused. */
function operationsTowards(
  wanted: readonly NextRecord[],
  ours: readonly DnsRecord[],
  adopted: readonly DnsRecord[] = [],
): Operation[] {
  const have = [...ours, ...adopted];
  const fits = (record: DnsRecord, next: NextRecord): boolean => record.name === next.name && record.type === next.type;
  const staying = wanted.map((next) => have.find((record) => fits(record, next) && sameValue(record, next)));
  const spare = new Set(have.filter((record) => !staying.includes(record)));
  const operations = wanted.flatMap((saved, index): Operation[] => {
    const previous = staying[index] ?? [...spare].find((record) => fits(record, saved));
    if (!previous) return [{ verb: "create", next: saved }];
    spare.delete(previous);
    const next = { ...saved, tags: saved.tags ?? (previous.tags && []) };
    return saved.comment === undefined && ours.includes(previous) && satisfies(previous, next)
      ? []
      : [{ verb: "update", previous, next }];
  });
  return [...operations, ...[...spare].map(remove)];
}

function pinned({ serial }: SavedForm, values: readonly RecordValues[]): Verdict {
  return {
    kind: "pinned",
    hold: pending(`pinned to backup ${serial} until sync would leave it so, or ${KEYS.restore} is removed`),
    values,
  };
}

/** The markers of other tools that stand where the saved ones did. A tool may have rewritten its own meanwhile. */
function registriesAt(zone: ZoneRecords, saved: VerbatimRecord): (Foreign & { readonly isSaved: boolean })[] {
  const savedOwner = saved.type === "TXT" ? readRegistry(saved.content) : undefined;
  return ((savedOwner && zone.get(saved.name)) ?? []).flatMap((record) => {
    const foreignOwner = record.type === "TXT" ? readRegistry(record.content) : undefined;
    return foreignOwner
      ? { surface: "registry", record, foreignOwner, isSaved: isDeepStrictEqual(foreignOwner, savedOwner) }
      : [];
  });
}

/** What other people have at the set, apart from what the form gives them. */
function newcomersIn({ records, ownership }: SetInZone, form: SavedForm): Foreign[] {
  const registries = form.foreign.flatMap((saved) => registriesAt(records, saved));
  const saved = [
    ...form.foreign.map((each) => findVerbatim(records, each)),
    ...registries.filter(({ isSaved }) => isSaved).map(({ record }) => record),
  ];
  // As in sync, a marker of another tool is no obstacle to a record of ours.
  const counts = ({ surface, record }: Foreign): boolean =>
    !saved.includes(record) && (surface !== "registry" || form.foreign.length > 0);
  return [
    ...ownership.foreign,
    ...(ownership.fellows ?? []).filter(({ surface }) => surface === "record"),
    ...registries,
  ].filter(counts);
}

function restore(desired: DesiredSet, form: SavedForm, zone: SetInZone, { rules }: PlannerInput): Outcome {
  const [{ setKey, hostname }, { records, ownership }] = [desired, zone];
  const ofFellow = form.foreign
    .map(({ comment }) => readComment(comment))
    .find((marker) => marker.kind === "owner" && zone.group?.fellows.has(marker.ownerId));
  if (ofFellow?.kind === "owner") {
    const reason = `the backup has the records of the member ${ofFellow.ownerId}, which only it may publish; move the name back with spec.sharing.priority, and remove ${KEYS.restore}`;
    return { verdict: { kind: "blocked", foreignOwner: { kind: "resource", ownerId: ofFellow.ownerId }, reason } };
  }
  const mayTake = form.own.length > 0 && form.foreign.length === 0;
  const adopted = ownership.foreign.filter(
    ({ foreignOwner }) => mayTake && mayAdopt(rules.adoption, hostname, foreignOwner),
  );
  const obstacle = mainObstacle(newcomersIn(zone, form).filter((item) => !adopted.includes(item)));
  const refusal = obstacle
    ? blocked(hostname, obstacle, ownership, records)
    : delegationVerdict(desired, zone, form.zone);
  if (refusal) return { verdict: refusal };
  const isBack = (saved: VerbatimRecord): boolean =>
    findVerbatim(records, saved) !== undefined || registriesAt(records, saved).some(({ isSaved }) => isSaved);
  const wanted = [...form.own, ...form.foreign.filter((saved) => !isBack(saved))];
  const taken = adopted.filter(({ surface }) => surface === "record").map(({ record }) => record);
  const operations =
    form.own.length > 0
      ? [...operationsTowards(wanted, ownership.records, taken), ...claimOperations(setKey, ownership, adopted, rules)]
      : operationsTowards(wanted, [...ownership.records, ...ownership.claims]);
  return { verdict: pinned(form, [...form.own, ...form.foreign.filter(isData)]), kind: "restore", operations };
}

/** A held set may yet be changed once its hold ends, so that is no agreement. */
function syncAgrees({ desired, unpinned }: PinnedSet): boolean {
  const isHeld = desired.state !== "present" && desired.hold !== undefined;
  return (
    !isHeld && unpinned.every(({ change, verdict }) => !change && verdict.kind !== "held" && verdict.kind !== "unknown")
  );
}

function decideForm(set: PinnedSet, form: SavedForm, input: PlannerInput): Decision {
  const { observed } = input;
  const [{ desired }, source] = [set, set.source ?? form.source];
  // A zone that was deleted and added again has a new ID.
  const id = observed.homes.get(form.zone) ?? form.zoneId;
  const records = typeof id === "string" ? observed.zones.get(id) : undefined;
  if (typeof id !== "string" || !records) {
    const hold = typeof id === "string" ? pending(`zone ${printable(form.zone)} cannot be read`) : id;
    const verdict: Verdict = { kind: "pinned", hold, values: [] };
    return { ...decisionOf(desired, source, undefined, { verdict }), pin: { serial: form.serial, isNeeded: true } };
  }
  const zone = setInZone(id, records, desired.setKey, input);
  const lost = set.synced.find(({ zoneId, change }) => zoneId === id && change?.kind === "yield");
  const decision = lost ?? decisionOf(desired, source, zone, restore(desired, form, zone, input));
  const isNeeded =
    decision.change !== undefined || input.mayBeStale({ zoneId: id, setKey: desired.setKey }) || !syncAgrees(set);
  return { ...decision, pin: { serial: form.serial, isNeeded } };
}

export function planRestore(set: PinnedSet, input: PlannerInput): Decision[] {
  const isInUse = set.desired.state !== "absent" || set.synced.some(({ ownership }) => isMarked(ownership));
  const forms = set.forms.filter((each) => !(isInUse && isMarkerOnly(each)));
  const [form] = forms;
  if (!form) return [...set.synced];
  const restored = forms.map((each) => decideForm(set, each, input));
  // What we have of the set in other zones stays as it is.
  const elsewhere = set.synced
    .filter(({ zoneId, ownership }) => isMarked(ownership) && !restored.some((each) => each.zoneId === zoneId))
    .map((each) =>
      each.change?.kind !== "yield"
        ? { ...each, verdict: pinned(form, each.ownership.records), change: undefined }
        : each,
    );
  return restored.concat(elsewhere);
}

/** Whether the restore has done its work. One that others have blocked at every name has not, and stays in view. */
export function isRestored(open: readonly Decision[]): boolean {
  const pins = open.filter(({ pin }) => pin);
  return (
    !pins.some(({ pin }) => pin?.isNeeded) &&
    (pins.length === 0 || pins.some(({ verdict }) => verdict.kind === "pinned"))
  );
}

/** `recorded`, and the zones of a restore that have left both the spec and the status. */
export function withRestoredZones(
  recorded: readonly ZoneStatus[],
  resource: CloudflareDns,
  forms: Restore | undefined,
): ZoneStatus[] {
  const zones = new Map(recorded.map((zone) => [zone.id, zone]));
  const configured = zoneNames(resource);
  for (const { zoneId: id, zone: name } of [...(forms?.values() ?? [])].flat())
    if (!zones.has(id) && !configured.includes(name)) zones.set(id, { id, name });
  return [...zones.values()];
}
