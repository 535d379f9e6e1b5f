// One resource's plan, kept from pass to pass, so that each pass decides only the names that may have changed.

import { isDeepStrictEqual } from "node:util";
import { describeSource } from "../api/kinds.ts";
import type { Status } from "../api/status.ts";
import type { DesiredName } from "../desired/desired-name.ts";
import type { DesiredState, History } from "../desired/desired-state.ts";
import { SourceLog } from "../desired/source-log.ts";
import { isWithin } from "../dns/names.ts";
import type { ZoneRecords } from "../dns/records.ts";
import { markedNames } from "../ownership/ownership.ts";
import type { Published } from "../ownership/published.ts";
import { publishedAt } from "../ownership/published.ts";
import type { Warning } from "../sources/source.ts";
import { Decisions } from "./decisions.ts";
import type { ObservedState } from "./observed-state.ts";
import type { PlannerInput } from "./planner.ts";
import { planName } from "./planner.ts";
import type { Rules } from "./rules.ts";
import { Takeovers } from "./takeovers.ts";

export interface PlanInput extends Pick<PlannerInput, "observed" | "rules" | "mayBeStale">, Pick<History, "hasLapsed"> {
  readonly desired: DesiredState;
}

/** What all the decisions rest on. It must not keep the listings alive, or each resource would have a copy. */
interface Basis extends Omit<ObservedState, "zones"> {
  readonly listings: ReadonlyMap<string, WeakRef<ZoneRecords>>;
  readonly rules: Rules;
}

export class Plan {
  readonly decisions = new Decisions();
  readonly sourceLog: SourceLog;
  readonly takeovers: Takeovers;
  #desired: DesiredState | undefined;
  #basis: Basis | undefined;

  constructor(status: Status) {
    this.sourceLog = new SourceLog(status);
    this.takeovers = new Takeovers(status);
  }

  /** Whether some zone that has an ID could not be read in full. */
  get hasUnreadZone(): boolean {
    return Boolean(this.#basis?.unread.length);
  }

  /** False if something unknown may be hiding a change. */
  get isComplete(): boolean {
    const desired = this.#desired;
    return !(
      this.hasUnreadZone ||
      this.#basis?.unresolved.length ||
      desired?.unreadableHold ||
      desired?.index.specHold
    );
  }

  /** Those about objects come first, since there can be one about every name. A Gateway's is given once. */
  *warnings(): Generator<Warning> {
    const seen = new Set<string>();
    for (const warning of this.#desired?.warnings() ?? []) {
      const key = `${describeSource(warning.about)} ${warning.message}`;
      if (!seen.has(key)) yield warning;
      seen.add(key);
    }
    yield* this.decisions.warnings();
  }

  /** Whether the name lies in a zone that could not be read. */
  isOutOfSight(hostname: string): boolean {
    const contains = (zone: string): boolean => isWithin(hostname, zone);
    return Boolean(this.#basis?.unresolved.some(contains) || this.#basis?.unread.some(contains));
  }

  /** Begins a pass: takes in what has changed in the cluster. Returns the names that it resolved anew. */
  update(input: PlanInput): ReadonlySet<string> {
    const { desired } = input;
    const dirty = desired.index.takeDirtyNames();
    const isNew = desired !== this.#desired;
    const names = new Set(
      isNew ? [...desired.hostnames, ...this.decisions.hostnames] : [...dirty, ...this.decisions.openNames],
    );
    this.#desired = desired;
    this.#decide(input, this.#rebase(input) || isNew ? this.#withEveryOwnedName(input, names) : names, names);
    if (this.isComplete && !input.rules.isReportCut && !desired.mayHideSource(this.sourceLog))
      this.sourceLog.noteWhole();
    return names;
  }

  /**
   * Later in a pass: takes in what has been read of `hostnames`, and any new listing. What is desired
   * stays as the pass found it. Returns whether anything was decided again.
   */
  refresh(input: PlanInput, hostnames: readonly string[]): boolean {
    const isRebased = this.#rebase(input);
    if (!isRebased && hostnames.length === 0) return false;
    const some = new Set([...hostnames, ...this.decisions.openNames]);
    this.#decide(input, isRebased ? this.#withEveryOwnedName(input, some) : some, new Set());
    return true;
  }

  /** What is desired for the name at this very moment. */
  resolve(hostname: string, { desired, observed, rules, hasLapsed }: PlanInput): DesiredName {
    const published = (name: string): Published | undefined => publishedAt(observed.zones.values(), name, rules.owner);
    return desired.resolve(hostname, { sources: this.sourceLog, published, hasLapsed });
  }

  /** Only the `dirty` names, and those not met before, are resolved again. */
  #decide(input: PlanInput, hostnames: ReadonlySet<string>, dirty: ReadonlySet<string>): void {
    const plannerInput = { ...input, wasOurs: this.takeovers.wasOurs, knowsEverySource: this.sourceLog.isWhole };
    for (const hostname of hostnames) {
      const known = dirty.has(hostname) ? undefined : this.decisions.about(hostname)[0]?.desired;
      this.#decideName(known ?? this.resolve(hostname, input), plannerInput);
      // The name's source is forgotten with its records, and other endpoints may have been waiting for that.
      if (this.decisions.about(hostname).length === 0 && input.desired.index.endpointsFor(hostname).length > 0)
        this.#decideName(this.resolve(hostname, input), plannerInput);
    }
  }

  #decideName(desired: DesiredName, input: PlannerInput): void {
    const { hostname } = desired;
    const decisions = planName(desired, this.sourceLog.get(hostname), input);
    const isOutOfSight = this.isOutOfSight(hostname);
    this.decisions.set(hostname, decisions);
    this.takeovers.note(hostname, decisions, isOutOfSight);
    if (decisions.length > 0 || !isOutOfSight) this.sourceLog.set(hostname, decisions[0]?.source);
  }

  /** Returns whether the basis is new, as it is after each listing. */
  #rebase({ observed: { zones, ...rest }, rules }: PlanInput): boolean {
    const { listings, ...before } = this.#basis ?? {};
    const isSame =
      listings?.size === zones.size &&
      [...zones].every(([id, records]) => listings.get(id)?.deref() === records) &&
      isDeepStrictEqual(before, { ...rest, rules });
    if (isSame) return false;
    this.#basis = { ...rest, rules, listings: new Map([...zones].map(([id, records]) => [id, new WeakRef(records)])) };
    return true;
  }

  #withEveryOwnedName({ observed, rules }: PlanInput, some: ReadonlySet<string>): Set<string> {
    const names = new Set([...this.decisions.hostnames, ...some, ...this.sourceLog.hostnames]);
    for (const zone of observed.zones.values())
      for (const name of markedNames(zone, rules.owner, names)) names.add(name);
    return names;
  }
}
