// wanted + observed + rules -> one decision for each name in each zone that concerns it.
import type { SourceRef } from "../api/status.ts";
import { isData, type ZoneRecords } from "../dns/records.ts";
import { mayAdopt } from "../ownership/adoption.ts";
import { seniorRival } from "../ownership/contest.ts";
import { describeObstacle, describeTakeover, mainObstacle } from "../ownership/describe.ts";
import {
  delegationOver,
  type Foreign,
  type Holder,
  type Holding,
  holdingOf,
  markedNames,
} from "../ownership/holding.ts";
import { type Hold, type PresentName, pending, UNWANTED, type Want, type Wanted } from "../sources/want.ts";
import { type Change, type ChangeKind, type Operation, subjectOf } from "./change.ts";
import { type Convergence, claimOperations, converge, remove } from "./converge.ts";
import type { Rules } from "./rules.ts";

export interface PlanInput {
  readonly wanted: Wanted;
  readonly sources: ReadonlyMap<string, SourceRef>;
  readonly rules: Rules;
  /** The zones that could be read, by ID. */
  readonly zones: ReadonlyMap<string, ZoneRecords>;
  /** For each configured zone's name: its ID, or why it could not be read. */
  readonly homes: ReadonlyMap<string, string | Hold>;
  /** The status of each configured zone that is known not to be active, by name. */
  readonly inactive?: ReadonlyMap<string, string>;
  /** Whether the resource has had the name since its list of former owners last changed. */
  readonly wasOurs?: (hostname: string) => boolean;
}

export type Verdict =
  | { readonly kind: "wanted"; readonly want: PresentName; readonly skipped?: Convergence["skipped"] }
  | { readonly kind: "held"; readonly hold: Hold }
  /** Its zone could not be read. */
  | { readonly kind: "unknown"; readonly want: PresentName; readonly hold: Hold }
  | { readonly kind: "blocked"; readonly holder: Holder; readonly reason: string; readonly wasTaken?: true }
  | { readonly kind: "obsolete" }
  | { readonly kind: "retained"; readonly reason: string };

export interface Decision {
  readonly hostname: string;
  /** Absent for a name with no readable zone. */
  readonly zoneId: string | undefined;
  readonly want: Want | undefined;
  readonly source: SourceRef | undefined;
  readonly holding: Holding;
  readonly verdict: Verdict;
  readonly change: Change | undefined;
}

interface Outcome {
  readonly verdict: Verdict;
  readonly kind?: ChangeKind;
  readonly operations?: readonly Operation[];
}

const NO_HOLDING: Holding = { records: [], claims: [], foreign: [] };

export function isMarked({ records, claims }: Holding): boolean {
  return records.length > 0 || claims.length > 0;
}

export function isSynced({ verdict, change }: Decision): boolean {
  return verdict.kind === "wanted" && !verdict.skipped && !change;
}

function held(hold: Hold): Outcome {
  return { verdict: { kind: "held", hold } };
}

function removeOurs({ records, claims }: Holding): Operation[] {
  return [...records, ...claims].map(remove);
}

function blocked(hostname: string, obstacle: Foreign, holding: Holding, zone: ZoneRecords): Verdict {
  return { kind: "blocked", holder: obstacle.holder, reason: describeObstacle(hostname, obstacle, holding, zone) };
}

/** The loser of a race for a name withdraws, whatever else holds for that name. */
function concede(hostname: string, holding: Holding, zone: ZoneRecords, rules: Rules): Outcome | undefined {
  if (holding.foreign.length === 0 || !isMarked(holding)) return undefined;
  const rivals = holding.foreign.filter(({ holder }) => !mayAdopt(rules.adoption, hostname, holder));
  const winner = seniorRival(holding, rivals);
  return (
    winner && { verdict: blocked(hostname, winner, holding, zone), kind: "yield", operations: removeOurs(holding) }
  );
}

function publish(want: PresentName, holding: Holding, zone: ZoneRecords, { rules, wasOurs }: PlanInput): Outcome {
  const { hostname } = want;
  const delegation = delegationOver(zone, hostname, want.zone);
  if (delegation) return { verdict: blocked(hostname, delegation, holding, zone) };
  const adopted = holding.foreign.filter(({ holder }) => mayAdopt(rules.adoption, hostname, holder));
  if (adopted.length < holding.foreign.length) {
    // A marker of another tool blocks only the adoption of a record that it might describe.
    const takesRecords = adopted.some(({ surface }) => surface === "record");
    const obstacle = mainObstacle(
      holding.foreign.filter((item) => !adopted.includes(item) && (item.surface !== "registry" || takesRecords)),
    );
    if (obstacle) return { verdict: blocked(hostname, obstacle, holding, zone) };
  }
  const taker = mainObstacle(
    adopted.filter(({ holder, surface }) => holder.kind !== "nobody" && surface !== "registry"),
  );
  if (taker && !isMarked(holding) && wasOurs?.(hostname)) {
    return { verdict: { kind: "blocked", holder: taker.holder, reason: describeTakeover(taker), wasTaken: true } };
  }
  const { operations, skipped } = converge(want, holding, adopted, rules);
  const verdict: Verdict = { kind: "wanted", want, skipped };
  if (operations.length === 0) return { verdict };
  if (holding.records.length === 0 && !adopted.some(({ surface }) => surface === "record")) {
    return { verdict, kind: "publish", operations };
  }
  if (adopted.length > 0) return { verdict, kind: "adopt", operations };
  return { verdict, kind: operations.map(subjectOf).some(isData) ? "update" : "restore-claim", operations };
}

function retire(hostname: string, holding: Holding, rules: Rules): Outcome {
  if (!rules.deleteBan) return { verdict: { kind: "obsolete" }, kind: "withdraw", operations: removeOurs(holding) };
  const verdict: Verdict = { kind: "retained", reason: `${UNWANTED}, but ${rules.deleteBan} retains it` };
  const restorable = holding.records.length > 0 && holding.foreign.length === 0;
  return {
    verdict,
    kind: "restore-claim",
    operations: restorable ? claimOperations(hostname, holding, [], rules) : [],
  };
}

/** A mistyped zone name makes the real zone look abandoned, and sends its names to its parent. */
function isAnyZoneUnread({ homes }: PlanInput): boolean {
  return [...homes.values()].some((home) => typeof home !== "string");
}

/** Why a name that is wanted in another zone must stay in its old one for now. */
function reasonNotToMove(input: PlanInput, { zone }: PresentName, atHome: Decision | undefined): Hold | undefined {
  const [home, status] = [input.homes.get(zone), input.inactive?.get(zone)];
  if (typeof home === "object") return home;
  if (isAnyZoneUnread(input)) return pending(`it moves to zone ${zone} only when every zone in spec.zones can be read`);
  if (!atHome || !isSynced(atHome)) return pending(`kept until it is Synced in zone ${zone}`);
  return status === undefined ? undefined : pending(`kept until zone ${zone}, which is ${status}, is active`);
}

/** Why a name that nothing asks for must stay for now. */
function reasonNotToWithdraw(input: PlanInput, hostname: string, zoneId: string): Hold | undefined {
  const { wanted, sources, homes } = input;
  if (isAnyZoneUnread(input) && ![...homes.values()].includes(zoneId)) {
    return pending("its zone is not in spec.zones, but is left alone until every zone there can be read");
  }
  const source = sources.get(hostname);
  return (
    wanted.holdUnasked ??
    (source?.kind === "CloudflareDNS" ? undefined : wanted.holdRouteNames) ??
    (source ? undefined : wanted.holdUnattributed)
  );
}

function decideName(input: PlanInput, hostname: string, decisions: Decision[]): void {
  const { wanted, sources, rules, zones, homes } = input;
  const want = wanted.names.get(hostname);
  const home = want?.zone === undefined ? undefined : homes.get(want.zone);
  // Until its zone is read, a name that the status leaves out may belong to another namespace than seems.
  const source = (typeof home === "object" && rules.isReportCut ? undefined : want?.source) ?? sources.get(hostname);
  const first = decisions.length;
  const decide = (zoneId: string | undefined, holding: Holding, { verdict, kind, operations }: Outcome): Decision => {
    const change = zoneId && kind && operations?.length ? { kind, zoneId, hostname, operations, source } : undefined;
    const decision = { hostname, zoneId, want, source, holding, verdict, change };
    decisions.push(decision);
    return decision;
  };

  const homeRecords = want?.state === "present" && typeof home === "string" ? zones.get(home) : undefined;
  const elsewhere = [...zones].flatMap(([zoneId, records]) => {
    const holding = homeRecords && zoneId === home ? NO_HOLDING : holdingOf(records, hostname, rules);
    return isMarked(holding) ? { zoneId, records, holding } : [];
  });
  let atHome: Decision | undefined;
  if (want?.state === "present" && typeof home === "string" && homeRecords) {
    const holding = holdingOf(homeRecords, hostname, rules);
    if (isMarked(holding) || elsewhere.length === 0 || !isAnyZoneUnread(input)) {
      const outcome = concede(hostname, holding, homeRecords, rules) ?? publish(want, holding, homeRecords, input);
      atHome = decide(home, holding, outcome);
    }
  }
  for (const { zoneId, records, holding } of elsewhere) {
    const hold =
      want?.state === "present"
        ? reasonNotToMove(input, want, atHome)
        : (want?.hold ?? reasonNotToWithdraw(input, hostname, zoneId));
    decide(
      zoneId,
      holding,
      concede(hostname, holding, records, rules) ?? (hold ? held(hold) : retire(hostname, holding, rules)),
    );
  }
  if (!want || decisions.length > first) return;
  if (want.state === "held") {
    if (!want.isUnasked || typeof home === "object") decide(undefined, NO_HOLDING, held(want.hold));
  } else if (typeof home === "object")
    decide(undefined, NO_HOLDING, { verdict: { kind: "unknown", want, hold: home } });
}

/** Decides the given names; by default, every name that is wanted or carries our marker. */
export function plan(input: PlanInput, hostnames: Iterable<string> = namesOfConcern(input)): Decision[] {
  const decisions: Decision[] = [];
  for (const hostname of hostnames) decideName(input, hostname, decisions);
  return decisions;
}

function namesOfConcern({ wanted, zones, rules }: PlanInput): string[] {
  const unwanted = [...zones.values()].flatMap((zone) => [...markedNames(zone, rules.owner, wanted.names)]);
  return [...wanted.names.keys(), ...new Set(unwanted)];
}
