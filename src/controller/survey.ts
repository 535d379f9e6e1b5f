// Joins what is wanted to what the zones hold, and keeps the planner's decisions in step with each read.
// It only reads, so the controller and the commands share it.
import type { Cause, Problem } from "../api/reasons.ts";
import type { SourceRef } from "../api/status.ts";
import { isWithin } from "../dns/names.ts";
import type { ZoneRecords } from "../dns/records.ts";
import { printable } from "../dns/text.ts";
import { type Published, publishedNames } from "../ownership/published.ts";
import type { Change } from "../plan/change.ts";
import { type Decision, isMarked, type PlanInput, plan } from "../plan/planner.ts";
import { decideAgain, type Planned, planned, replan, sameListings } from "../plan/replan.ts";
import type { Rules } from "../plan/rules.ts";
import { failed, type Hold, pending, type Wanted } from "../sources/want.ts";
import type { ZoneVisit } from "./visit.ts";
import type { Itinerary } from "./zones.ts";

export interface SurveyBasis {
  readonly rules: Rules;
  readonly sources: ReadonlyMap<string, SourceRef>;
  /** What the cluster wants at the moment of the call. */
  readonly want: (published: ReadonlyMap<string, Published>) => Wanted;
  readonly wasOurs?: PlanInput["wasOurs"];
}

/** A name in a zone. Without a zone, it means every zone that concerns the name. */
export interface Place {
  readonly hostname: string;
  readonly zoneId?: string;
}

export function zoneCause(name: string, { reason, message }: Problem): Cause {
  return { reason, message: `zone ${printable(name)}: ${message}` };
}

export function zoneHold(name: string, problem: Problem): Hold {
  const { reason, message } = zoneCause(name, problem);
  return (reason === "ZoneMismatch" ? failed : pending)(message, reason);
}

export class Survey {
  readonly basis: SurveyBasis;
  readonly visits: readonly ZoneVisit[];
  readonly wanted: Wanted;
  readonly #unresolved: Itinerary["unresolved"];
  readonly #published: ReadonlyMap<string, Published>;
  #input: PlanInput;
  #decisions: readonly Decision[];
  /** Zones whose every decision rests on a listing of this pass, and names decided again after a read. */
  #wholeZones: ReadonlySet<string>;
  readonly #reread = new Set<string>();

  /** The visits must have been observed. `earlier` is the resource's last plan, whose settled decisions may still hold. */
  constructor({ visits, unresolved }: Itinerary, basis: SurveyBasis, earlier?: Planned) {
    this.basis = basis;
    this.visits = visits;
    this.#unresolved = unresolved;
    const zones = visits.flatMap(({ records }) => (records ? [records] : []));
    this.#published = publishedNames(zones, basis.rules.owner, basis.sources);
    this.wanted = this.wantedNow();
    this.#input = this.#currentInput();
    this.#decisions = replan(this.#input, earlier);
    this.#wholeZones = this.#whollyFresh();
  }

  get decisions(): readonly Decision[] {
    return this.#decisions;
  }

  get planned(): Planned {
    return planned(this.#input, this.#decisions);
  }

  /** The configured zones that Cloudflare says are not active: their status, by name. */
  get inactiveZones(): Map<string, string> {
    return new Map(
      this.visits.flatMap(({ zone: { name, inactive } }) => (inactive ? [[name, inactive] as const] : [])),
    );
  }

  get changes(): Change[] {
    return this.#decisions.map(({ change }) => change).filter((change) => change !== undefined);
  }

  /** The configured zones that could not be read, by name. */
  get failedZones(): Map<string, Problem> {
    const failures = new Map(this.#unresolved);
    for (const { zone, problem } of this.visits)
      if (problem && zone.origin !== "former") failures.set(zone.name, problem);
    return failures;
  }

  /** False if something unknown may be hiding a change. */
  get isComplete(): boolean {
    return (
      this.#unresolved.size === 0 &&
      this.visits.every(({ zone, hasEveryMarker }) => this.knows(zone.id) && hasEveryMarker) &&
      !this.wanted.holdUnasked &&
      !this.wanted.holdRouteNames
    );
  }

  /** What the cluster wants at this moment, which may be later than `wanted`. */
  wantedNow(): Wanted {
    return this.basis.want(this.#published);
  }

  /** Whether the name lies in a zone that could not be read. */
  isOutOfSight(hostname: string): boolean {
    return (
      [...this.#unresolved.keys()].some((name) => isWithin(hostname, name)) ||
      this.visits.some(
        ({ zone, hasEveryMarker }) => !(this.knows(zone.id) && hasEveryMarker) && isWithin(hostname, zone.name),
      )
    );
  }

  /** Whether the decisions cover this zone. */
  knows(zoneId: string): boolean {
    return this.#input.zones.has(zoneId);
  }

  visitOf(zoneId: string): ZoneVisit | undefined {
    return this.visits.find(({ zone, records }) => zone.id === zoneId && records);
  }

  /** The zones in which some name carries our marker. */
  get markedZones(): Set<string | undefined> {
    return new Set(this.#decisions.filter(({ holding }) => isMarked(holding)).map(({ zoneId }) => zoneId));
  }

  /** Whether the decision on this name rests on a read made during this pass, and after its last write there. */
  isFresh({ zoneId, hostname }: Required<Place>): boolean {
    const visit = this.visitOf(zoneId);
    if (!visit) return false;
    return (this.#wholeZones.has(zoneId) || this.#reread.has(hostname)) && visit.isFresh(hostname, this.basis.rules);
  }

  async reread(places: readonly Place[]): Promise<void> {
    const hostnames = new Set(places.map(({ hostname }) => hostname));
    const all: readonly Place[] = [...places, ...this.#decisions.filter(({ hostname }) => hostnames.has(hostname))];
    const namesIn = (id: string): Set<string> =>
      new Set(all.filter(({ zoneId }) => zoneId === id).map(({ hostname }) => hostname));
    await Promise.all(this.visits.map((visit) => visit.read(namesIn(visit.zone.id), this.basis.rules)));
    this.#decideAgain(hostnames);
  }

  /** A former zone is forgotten only on the word of a listing, since a shared mirror may have missed a write. */
  async confirmVacated(isSettling: (zoneId: string) => boolean): Promise<void> {
    const doubtful = this.visits.filter(
      ({ zone, wasListed }) => zone.origin === "former" && !wasListed && !isSettling(zone.id),
    );
    if (doubtful.length === 0) return;
    const marked = this.markedZones;
    await Promise.all(doubtful.filter(({ zone }) => !marked.has(zone.id)).map((visit) => visit.readAll()));
    this.#decideAgain(new Set());
  }

  #decideAgain(hostnames: ReadonlySet<string>): void {
    const input = this.#currentInput();
    this.#decisions = sameListings(this.planned, input) ? decideAgain(input, this.#decisions, hostnames) : plan(input);
    this.#input = input;
    this.#wholeZones = this.#whollyFresh();
    for (const hostname of hostnames) this.#reread.add(hostname);
  }

  #whollyFresh(): Set<string> {
    return new Set(this.visits.filter(({ isWhollyFresh }) => isWhollyFresh).map(({ zone }) => zone.id));
  }

  #currentInput(): PlanInput {
    const zones = new Map<string, ZoneRecords>();
    const homes = new Map<string, string | Hold>();
    for (const { zone, records } of this.visits) {
      if (records) zones.set(zone.id, records);
      if (zone.origin !== "former") homes.set(zone.name, zone.id);
    }
    for (const [name, problem] of this.failedZones) homes.set(name, zoneHold(name, problem));
    const { sources, rules, wasOurs } = this.basis;
    return { wanted: this.wanted, sources, rules, zones, homes, inactive: this.inactiveZones, wasOurs };
  }
}
