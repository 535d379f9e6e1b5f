// wanted + observed + rules -> one decision for each name in each zone that concerns it.
import type { SourceRef } from "../api/status.ts";
import { isData, type ZoneRecords } from "../dns/records.ts";
import { mayAdopt } from "../ownership/adoption.ts";
import { seniorRival } from "../ownership/contest.ts";
import { describeObstacle, mainObstacle } from "../ownership/describe.ts";
import { type Foreign, type Holder, type Holding, holdingOf, markedNames } from "../ownership/holding.ts";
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
}

export type Verdict =
  | { readonly kind: "wanted"; readonly want: PresentName; readonly skipped?: Convergence["skipped"] }
  | { readonly kind: "held"; readonly hold: Hold }
  /** Its zone could not be read. */
  | { readonly kind: "unknown"; readonly want: PresentName; readonly hold: Hold }
  | { readonly kind: "blocked"; readonly holder: Holder; readonly reason: string }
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

function blocked(hostname: string, obstacle: Foreign): Verdict {
  return { kind: "blocked", holder: obstacle.holder, reason: describeObstacle(hostname, obstacle) };
}

/** The loser of a race for a name withdraws, whatever else holds for that name. */
function concede(hostname: string, holding: Holding, rules: Rules): Outcome | undefined {
  if (holding.foreign.length === 0 || !isMarked(holding)) return undefined;
  const rivals = holding.foreign.filter(({ holder }) => !mayAdopt(rules.adoption, hostname, holder));
  const winner = seniorRival(holding, rivals);
  return winner && { verdict: blocked(hostname, winner), kind: "yield", operations: removeOurs(holding) };
}

function publish(want: PresentName, holding: Holding, rules: Rules): Outcome {
  const { hostname } = want;
  const adopted = holding.foreign.filter(({ holder }) => mayAdopt(rules.adoption, hostname, holder));
  if (adopted.length < holding.foreign.length) {
    // A marker of another tool blocks only the adoption of a record that it might describe.
    const takesRecords = adopted.some(({ surface }) => surface === "record");
    const obstacle = mainObstacle(
      holding.foreign.filter((item) => !adopted.includes(item) && (item.surface !== "registry" || takesRecords)),
    );
    if (obstacle) return { verdict: blocked(hostname, obstacle) };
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

/** Why our records in a zone that does not want them must stay for now. */
function reasonToStay(
  input: PlanInput,
  hostname: string,
  zoneId: string,
  atHome: Decision | undefined,
): Hold | undefined {
  const { wanted, sources, homes } = input;
  const want = wanted.names.get(hostname);
  if (want?.state === "held") return want.hold;
  const home = want && homes.get(want.zone);
  if (typeof home === "object") return home;
  if (want) return atHome && isSynced(atHome) ? undefined : pending(`kept until it is Synced in zone ${want.zone}`);
  const states = [...homes.values()];
  // A mistyped zone name makes the real zone look abandoned.
  if (!states.includes(zoneId) && states.some((state) => typeof state !== "string")) {
    return pending("its zone is not in spec.zones, but is left alone until every zone there can be read");
  }
  return wanted.holdUnasked ?? (sources.has(hostname) ? undefined : wanted.holdUnattributed);
}

function decideName(input: PlanInput, hostname: string, decisions: Decision[]): void {
  const { wanted, sources, rules, zones, homes } = input;
  const want = wanted.names.get(hostname);
  const home = want?.zone === undefined ? undefined : homes.get(want.zone);
  const first = decisions.length;
  const decide = (zoneId: string | undefined, holding: Holding, { verdict, kind, operations }: Outcome): void => {
    const change = zoneId && kind && operations?.length ? { kind, zoneId, hostname, operations } : undefined;
    decisions.push({ hostname, zoneId, want, source: want?.source ?? sources.get(hostname), holding, verdict, change });
  };

  const homeRecords = typeof home === "string" ? zones.get(home) : undefined;
  if (want?.state === "present" && typeof home === "string" && homeRecords) {
    const holding = holdingOf(homeRecords, hostname, rules);
    decide(home, holding, concede(hostname, holding, rules) ?? publish(want, holding, rules));
  }
  const atHome = decisions[first];
  for (const [zoneId, records] of zones) {
    if (zoneId === atHome?.zoneId) continue;
    const holding = holdingOf(records, hostname, rules);
    if (!isMarked(holding)) continue;
    const hold = reasonToStay(input, hostname, zoneId, atHome);
    decide(
      zoneId,
      holding,
      concede(hostname, holding, rules) ?? (hold ? held(hold) : retire(hostname, holding, rules)),
    );
  }
  if (!want || decisions.length > first) return;
  if (want.state === "held") decide(undefined, NO_HOLDING, held(want.hold));
  else if (typeof home === "object") decide(undefined, NO_HOLDING, { verdict: { kind: "unknown", want, hold: home } });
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
