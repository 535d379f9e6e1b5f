// A preview, with one report for each record set. These shapes are part of the JSON output.

import { isDeleted } from "../../api/cloudflare-dns.ts";
import type { Hold } from "../../api/hold.ts";
import { plainSource } from "../../api/kinds.ts";
import type { PlanChange, SourceRef } from "../../api/status.ts";
import type { DesiredSet, HeldSet, PresentSet } from "../../desired/desired-set.ts";
import { desiredRecords } from "../../desired/desired-set.ts";
import type { SetKey } from "../../dns/record-sets.ts";
import { familyOf } from "../../dns/record-sets.ts";
import type { RecordValues } from "../../dns/records.ts";
import { compareText } from "../../dns/text.ts";
import { describeForeignOwner, mainObstacle } from "../../ownership/describe.ts";
import type { Ownership } from "../../ownership/ownership.ts";
import { readRegistry } from "../../ownership/registries.ts";
import { type Action, actionOf, type Change } from "../../plan/change.ts";
import type { Decision, Verdict } from "../../plan/decision.ts";
import { describePlan, summarise } from "../../plan/gates.ts";
import type { Preview } from "./preview.ts";

export type Outcome =
  Action | "unchanged" | "conflict" | "failed" | "held" | "skipped" | "retained" | "unknown" | "standby" | "wanted";

export type RecordReport = Omit<RecordValues, "name">;

export interface PinReport {
  readonly serial: number;
  /** False once the name is restored and sync would leave it so. */
  readonly needed: boolean;
}

export interface NameReport {
  readonly hostname: string;
  /** Absent for a name's A, AAAA and CNAME records. */
  readonly type?: string;
  readonly zone?: string;
  readonly outcome: Outcome;
  readonly reason?: string;
  readonly waitsFor?: "approval" | "resume";
  readonly pin?: PinReport;
  /** Set where a sweep deletes a former owner's records. */
  readonly swept?: true;
  readonly source?: SourceRef;
  readonly wanted: readonly RecordReport[];
  readonly changes: readonly Omit<PlanChange, "action" | "hostname">[];
}

export interface ApprovalReport {
  readonly planHash?: string;
  readonly message: string;
}

type State = Pick<NameReport, "outcome" | "reason">;

export function recordReport({ type, content, proxied, ttl, tags }: RecordValues): RecordReport {
  return { type, content, proxied, ttl, tags };
}

function typeOf(setKey: SetKey): string | undefined {
  return familyOf(setKey) === "address" ? undefined : familyOf(setKey);
}

function held({ status, reason }: Hold): State {
  return { outcome: status === "Failed" ? "failed" : "held", reason };
}

function stateOf(verdict: Verdict): State {
  switch (verdict.kind) {
    case "desired":
      if (verdict.standby && !verdict.skipped) return { outcome: "standby", reason: verdict.standby.reason };
      return { outcome: verdict.skipped ? "skipped" : "unchanged", reason: verdict.skipped?.reason };
    case "held":
      return held(verdict.hold);
    case "unknown":
      return { outcome: "unknown", reason: verdict.hold.reason };
    case "blocked":
      return { outcome: "conflict", reason: verdict.reason };
    case "obsolete":
    case "member":
      return { outcome: "unchanged" };
    case "leftover":
      return verdict.hold ? held(verdict.hold) : { outcome: "unchanged" };
    case "pinned":
      return held(verdict.hold);
    case "retained":
      return { outcome: "retained", reason: verdict.reason };
  }
}

function sweptOwner({ operations }: Change, { foreign }: Ownership): string {
  const records = operations.flatMap(({ previous }) => previous ?? []);
  const marked = foreign.filter(
    ({ record, foreignOwner }) => foreignOwner.kind === "resource" && records.includes(record),
  );
  const owner = mainObstacle(marked)?.foreignOwner ?? records.flatMap(({ content }) => readRegistry(content) ?? [])[0];
  return owner ? describeForeignOwner(owner) : "a former owner";
}

function motiveOf(change: Change, { ownership, desired, pin }: Decision): string | undefined {
  switch (change.kind) {
    case "publish":
    case "update":
      return undefined;
    case "adopt": {
      const foreignOwner = mainObstacle(ownership.foreign)?.foreignOwner;
      return foreignOwner && foreignOwner.kind !== "nobody"
        ? `adopted from ${describeForeignOwner(foreignOwner)}`
        : "adopts an unmarked record";
    }
    case "restore-claim":
      return ownership.claims.length > 0 ? "notes in the claim whose name it is" : "restores the missing claim";
    case "withdraw":
      return desired.state === "present" ? `it has moved to zone ${desired.zone}` : undefined;
    case "take-over":
      return "takes the name over from another member";
    case "membership":
      return "keeps this resource's place in its group";
    case "yield":
      return "gives way to an older claim";
    case "restore":
      return change.operations.some(({ next }) => next?.comment !== undefined)
        ? `restores backup ${pin?.serial} as its former holder had it, with that holder's comments and markers`
        : `restores backup ${pin?.serial}`;
    case "sweep":
      return `swept: left by ${sweptOwner(change, ownership)}`;
  }
}

function wantedBy(desired: DesiredSet): RecordReport[] {
  return desired.state === "present" ? desiredRecords(desired).map(recordReport) : [];
}

function decided(decision: Decision, { resource, live }: Preview): NameReport {
  const { hostname, zoneId, desired, source, verdict, change, pin } = decision;
  const zone = (zoneId && live?.zones.readerOf(zoneId)?.zone.name) ?? desired.zone;
  const [type, state] = [typeOf(decision.setKey), stateOf(verdict)];
  const wanted =
    verdict.kind === "pinned" ? verdict.values.map(recordReport) : zone === desired.zone ? wantedBy(desired) : [];
  const rest = {
    pin: pin && { serial: pin.serial, needed: pin.isNeeded },
    source: source && plainSource(source),
    wanted,
  };
  if (!change) return { hostname, type, zone, ...state, ...rest, changes: [] };
  const suspended = resource.spec.suspend && !isDeleted(resource) ? "resume" : undefined;
  return {
    hostname,
    type,
    zone,
    outcome: actionOf(change),
    reason: [motiveOf(change, decision), !pin && state.reason].filter(Boolean).join("; ") || undefined,
    waitsFor: live?.gates.kept.has(change) ? "approval" : suspended,
    swept: change.kind === "sweep" || undefined,
    ...rest,
    changes: summarise(change).map(({ type, from, to }) => ({ type, from, to })),
  };
}

function undecided(desired: PresentSet | HeldSet): NameReport {
  const state: State = desired.state === "held" ? held(desired.hold) : { outcome: "wanted" };
  const { hostname, zone, source } = desired;
  return {
    hostname,
    type: typeOf(desired.setKey),
    zone,
    ...state,
    source: source && plainSource(source),
    wanted: wantedBy(desired),
    changes: [],
  };
}

export function namesOf(preview: Preview): NameReport[] {
  const decisions = preview.live?.plan.decisions;
  if (!decisions) return [...preview.sets.values()].sort((a, b) => compareText(a.setKey, b.setKey)).map(undecided);
  return [...decisions.setKeys]
    .sort()
    .flatMap((setKey) => decisions.about(setKey))
    .map((decision) => decided(decision, preview));
}

export function approvalOf({ resource, live, errors }: Preview): ApprovalReport | undefined {
  const plan = live?.gates.kept.size ? live.gates.plan : undefined;
  if (!plan) return undefined;
  // The hash covers every change kept back, and the claims, which name the owner.
  if (live?.owner.id === undefined || errors.length > 0) {
    return { message: "Approval is needed. The hash to approve will be in status.plan." };
  }
  return { planHash: plan.planHash, message: describePlan(resource, plan) };
}
