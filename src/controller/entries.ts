// Turns decisions into the entries of `status.records`.

import { plainSource } from "../api/kinds.ts";
import type { Reason } from "../api/reasons.ts";
import type { RecordStatus } from "../api/status.ts";
import { groupBy } from "../dns/collections.ts";
import type { RecordValues } from "../dns/records.ts";
import type { Decision, Verdict } from "../plan/planner.ts";
import { wantedRecords } from "../sources/settings.ts";
import { failed, type Hold } from "../sources/want.ts";
import { type Survey, zoneHold } from "./survey.ts";

export interface Entry {
  readonly record: RecordStatus;
  /** Set if the entry keeps the resource from being Ready. */
  readonly cause?: Reason;
  /** An obsolete record that the policy keeps: it is in no count. */
  readonly retained?: boolean;
  /** Several namespaces ask for its name, so its source must outlast a cut of the report. */
  readonly isContested?: boolean;
}

interface Standing extends Omit<Entry, "record"> {
  readonly status: "Synced" | "Pending" | "Skipped" | "Failed";
  readonly error?: string;
}

type Shown = Omit<RecordValues, "name"> & { readonly id?: string };

export interface EntryContext {
  readonly survey: Survey;
  /** Why the zone does not yet agree with a decision, if it does not. */
  readonly holdOf: (decision: Decision) => Hold | undefined;
  readonly previous: readonly RecordStatus[];
  /** The zones that the status lists. Naming another would make it look written to. */
  readonly recordedZones: ReadonlySet<string>;
}

const SYNCED: Standing = { status: "Synced" };
const NOTHING: Shown = { type: "", content: "", proxied: false, ttl: 0 };

function standingOf({ status, reason, cause }: Hold, blocksReady = true): Standing {
  const general = status === "Failed" ? "RecordsFailed" : "RecordsPending";
  return { status, error: reason, cause: blocksReady || status === "Failed" ? (cause ?? general) : undefined };
}

/** What is published, or else one line for the name that could not become a record. */
function publishedOrWanted({ holding, want }: Decision): readonly Shown[] {
  if (holding.records.length > 0) return holding.records;
  return want?.state === "present" ? wantedRecords(want).slice(0, 1) : [NOTHING];
}

function wantedLines(
  decision: Decision,
  verdict: Extract<Verdict, { kind: "wanted" }>,
  hold: Hold | undefined,
): [Shown, Standing][] {
  const { records } = decision.holding;
  if (hold?.status === "Failed") return publishedOrWanted(decision).map((shown) => [shown, standingOf(hold)]);
  const { skipped } = verdict;
  const wanted = wantedRecords(verdict.want);
  const lines = wanted.map((next): [Shown, Standing] => {
    const isKept = ({ content }: Shown): boolean => wanted.some((record) => record.content === content);
    const same = records.find(({ content }) => content === next.content);
    const id = (same ?? records.find((record) => record.type === next.type && !isKept(record)))?.id;
    if (skipped?.types.includes(next.type))
      return [
        { ...next, id },
        { status: "Skipped", error: skipped.reason, cause: "RecordsSkipped" },
      ];
    return [{ ...next, id }, hold ? standingOf(hold) : SYNCED];
  });
  for (const record of records.filter(({ type }) => !wanted.some((next) => next.type === type))) {
    const leaves = hold && decision.change?.operations.some(({ previous }) => previous === record);
    lines.push([
      record,
      leaves
        ? standingOf(hold)
        : { status: "Skipped", error: "this type is no longer wanted, but the policy retains it", retained: true },
    ]);
  }
  return lines;
}

function linesOf(decision: Decision, { holdOf }: EntryContext, earlier: readonly RecordStatus[]): [Shown, Standing][] {
  const { verdict, holding, want } = decision;
  const each = (shown: readonly Shown[], standing: Standing): [Shown, Standing][] =>
    shown.map((record) => [record, standing]);
  const hold = holdOf(decision);
  switch (verdict.kind) {
    case "wanted":
      return wantedLines(decision, verdict, hold);
    case "held":
      return each(want?.state === "held" ? publishedOrWanted(decision) : holding.records, standingOf(verdict.hold));
    case "unknown":
      return wantedRecords(verdict.want).map((next) => {
        const id = earlier.find(({ type, target }) => type === next.type && target === next.content)?.recordId;
        return [{ ...next, id }, standingOf(verdict.hold)];
      });
    case "blocked":
      return each(publishedOrWanted(decision), standingOf(failed(verdict.reason, "OwnershipConflict")));
    case "obsolete":
      return hold
        ? each(hold.status === "Failed" ? publishedOrWanted(decision) : holding.records, standingOf(hold, false))
        : [];
    case "retained":
      return each(holding.records, { status: "Skipped", error: verdict.reason, retained: true });
  }
}

/** What the last report said of records that are neither wanted nor visible just now. */
function carriedOver({ survey, previous }: EntryContext): Entry[] {
  return survey.visits.flatMap(({ zone, problem }) => {
    if (!problem || survey.knows(zone.id)) return [];
    const { reason } = zoneHold(zone.name, problem);
    const wantedThere = (hostname: string): boolean =>
      survey.wanted.names.get(hostname)?.zone === zone.name && survey.failedZones.has(zone.name);
    return previous
      .filter(({ zoneId, recordId, hostname }) => zoneId === zone.id && recordId && !wantedThere(hostname))
      .map((record) => ({ record: { ...record, status: "Pending", error: reason } }));
  });
}

export function entriesOf(context: EntryContext): Entry[] {
  const { survey, recordedZones } = context;
  const previous = groupBy(survey.isComplete ? [] : context.previous, ({ hostname }) => hostname);
  const entries = carriedOver(context);
  for (const decision of survey.decisions) {
    const { hostname, zoneId } = decision;
    const earlier = previous.get(hostname) ?? [];
    const zone = zoneId ?? earlier[0]?.zoneId;
    const source = decision.source && plainSource(decision.source);
    for (const [{ type, content, proxied, ttl, id }, { status, error, cause, retained }] of linesOf(
      decision,
      context,
      earlier,
    )) {
      const recorded = zone !== undefined && recordedZones.has(zone) ? zone : undefined;
      const record = {
        hostname,
        type,
        target: content,
        proxied,
        ttl: ttl || undefined,
        status,
        error,
        recordId: id,
        zoneId: recorded,
        source,
      };
      entries.push({
        record,
        cause,
        retained,
        isContested: decision.want?.state === "present" && decision.want.isContested,
      });
    }
  }
  return entries;
}
