// A preview, name by name. These shapes are part of the JSON output.
import { plainSource } from "../../api/kinds.ts";
import type { PlanChange, SourceRef } from "../../api/status.ts";
import { isDeleted } from "../../controller/schedule.ts";
import type { RecordValues } from "../../dns/records.ts";
import { compareText } from "../../dns/text.ts";
import { describeHolder, mainObstacle } from "../../ownership/describe.ts";
import { type Action, actionOf, type Change } from "../../plan/change.ts";
import { describePlan, summarise } from "../../plan/gates.ts";
import type { Decision, Verdict } from "../../plan/planner.ts";
import { wantedRecords } from "../../sources/settings.ts";
import type { Hold, Want } from "../../sources/want.ts";
import type { Preview } from "./preview.ts";

export type Outcome =
  Action | "unchanged" | "conflict" | "failed" | "held" | "skipped" | "retained" | "unknown" | "wanted";

export type RecordReport = Omit<RecordValues, "name">;

export interface NameReport {
  readonly hostname: string;
  readonly zone?: string;
  readonly outcome: Outcome;
  readonly reason?: string;
  readonly waitsFor?: "approval" | "resume";
  readonly source?: SourceRef;
  readonly wanted: readonly RecordReport[];
  readonly changes: readonly Omit<PlanChange, "action" | "hostname">[];
}

export interface ApprovalReport {
  readonly planHash?: string;
  readonly message: string;
}

type Standing = Pick<NameReport, "outcome" | "reason">;

export function recordReport({ type, content, proxied, ttl }: RecordValues): RecordReport {
  return { type, content, proxied, ttl };
}

function held({ status, reason }: Hold): Standing {
  return { outcome: status === "Failed" ? "failed" : "held", reason };
}

function standingOf(verdict: Verdict): Standing {
  switch (verdict.kind) {
    case "wanted":
      return { outcome: verdict.skipped ? "skipped" : "unchanged", reason: verdict.skipped?.reason };
    case "held":
      return held(verdict.hold);
    case "unknown":
      return { outcome: "unknown", reason: verdict.hold.reason };
    case "blocked":
      return { outcome: "conflict", reason: verdict.reason };
    case "obsolete":
      return { outcome: "unchanged" };
    case "retained":
      return { outcome: "retained", reason: verdict.reason };
  }
}

function motiveOf({ kind }: Change, { holding, want }: Decision): string | undefined {
  switch (kind) {
    case "publish":
    case "update":
      return undefined;
    case "adopt": {
      const holder = mainObstacle(holding.foreign)?.holder;
      return holder && holder.kind !== "nobody"
        ? `adopted from ${describeHolder(holder)}`
        : "adopts an unmarked record";
    }
    case "restore-claim":
      return holding.claims.length > 0 ? "notes in the claim whose name it is" : "restores the missing claim";
    case "withdraw":
      return want ? `it has moved to zone ${want.zone}` : undefined;
    case "yield":
      return "gives way to an older claim";
  }
}

function wantedBy(want: Want | undefined): RecordReport[] {
  return want?.state === "present" ? wantedRecords(want).map(recordReport) : [];
}

function decided(decision: Decision, { resource, live }: Preview): NameReport {
  const { hostname, zoneId, want, source, verdict, change } = decision;
  const zone = (zoneId && live?.survey.visitOf(zoneId)?.zone.name) ?? want?.zone;
  const standing = standingOf(verdict);
  const rest = { source: source && plainSource(source), wanted: zone === want?.zone ? wantedBy(want) : [] };
  if (!change) return { hostname, zone, ...standing, ...rest, changes: [] };
  const suspended = resource.spec.suspend && !isDeleted(resource) ? "resume" : undefined;
  return {
    hostname,
    zone,
    outcome: actionOf(change),
    reason: [motiveOf(change, decision), standing.reason].filter(Boolean).join("; ") || undefined,
    waitsFor: live?.gates.kept.has(change) ? "approval" : suspended,
    ...rest,
    changes: summarise(change).map(({ type, from, to }) => ({ type, from, to })),
  };
}

function undecided(want: Want): NameReport {
  const standing: Standing = want.state === "held" ? held(want.hold) : { outcome: "wanted" };
  const { hostname, zone, source } = want;
  return { hostname, zone, ...standing, source: source && plainSource(source), wanted: wantedBy(want), changes: [] };
}

export function namesOf(preview: Preview): NameReport[] {
  const names =
    preview.live?.survey.decisions.map((decision) => decided(decision, preview)) ??
    [...preview.wanted.names.values()].map(undecided);
  return names.sort((a, b) => compareText(a.hostname, b.hostname));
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
