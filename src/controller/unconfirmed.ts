import type { PendingWrite } from "../api/status.ts";
import { type Change, placeOf } from "../plan/change.ts";
import { fateOf } from "../plan/intents.ts";
import type { Survey } from "./survey.ts";

const FIRST_LOOK_MS = 400;
/** How long a read is taken to lag at most, where it is not known that there is anything to see. */
export const LAG_MS = 10_000;

interface Acceptance {
  readonly intents: readonly PendingWrite[];
  readonly at: number;
  /** After this, a read that does not show the write is believed. */
  readonly until: number;
}

interface Write {
  readonly change: Change;
  readonly accepted?: Acceptance;
}

export interface Resolved {
  readonly change: Change;
  readonly wasAccepted: boolean;
}

/**
 * Changes that were sent and have not been read back. Reads may lag, so one that Cloudflare
 * accepted stays here until a read shows it, or the settle time has passed.
 */
export class UnconfirmedWrites {
  readonly #byPlace = new Map<string, Write>();
  /** Unanswered writes that a read did not show. They keep no new write waiting. */
  readonly #suspected = new Map<
    string,
    { readonly intent: PendingWrite; readonly at: number; readonly until: number }
  >();

  /** The intents of the accepted writes. */
  get intents(): PendingWrite[] {
    return [...this.#byPlace.values()].flatMap(({ accepted }) => accepted?.intents ?? []);
  }

  get suspected(): PendingWrite[] {
    return [...this.#suspected.values()].map(({ intent }) => intent);
  }

  suspect(intent: PendingWrite, until: number): void {
    this.#suspected.set(placeOf(intent), { intent, at: Date.now(), until });
  }

  /** Whether what was last read of this name may be about to change. */
  mayBeStale(place: Pick<Change, "zoneId" | "hostname">): boolean {
    return this.has(place) || (this.#suspected.size > 0 && this.#suspected.has(placeOf(place)));
  }

  get changes(): Change[] {
    return [...this.#byPlace.values()].map(({ change }) => change);
  }

  has(place: Pick<Change, "zoneId" | "hostname">): boolean {
    return this.#byPlace.size > 0 && this.#byPlace.has(placeOf(place));
  }

  add(change: Change, accepted?: Acceptance): void {
    this.#byPlace.set(placeOf(change), { change, accepted });
    if (accepted) this.#suspected.delete(placeOf(change));
  }

  /** Until when an accepted write to the zone may stay out of sight, if there is one. */
  deadline(zoneId: string): number | undefined {
    return this.#of(zoneId).reduce((latest, { accepted }) => Math.max(latest, accepted?.until ?? 0), 0) || undefined;
  }

  /** When to read the zone again. The wait doubles with each look. Names with `changes` are read before those go out. */
  nextLookAt(zoneId: string, changes: readonly Change[]): number {
    const changing = new Set(this.#suspected.size > 0 ? changes.map(placeOf) : []);
    const now = Date.now();
    const waits = [
      ...this.#of(zoneId).map(({ accepted }) => accepted ?? { at: 0, until: 0 }),
      ...[...this.#suspected.values()].filter(
        ({ intent }) => intent.zoneId === zoneId && !changing.has(placeOf(intent)),
      ),
    ];
    return waits.reduce(
      (soonest, { at, until }) => Math.min(soonest, now + Math.max(now - at, FIRST_LOOK_MS), until),
      Number.POSITIVE_INFINITY,
    );
  }

  /** Takes out the changes that the survey has answered for. Its reads began after `readFrom`. */
  resolve(survey: Survey, readFrom: number): Resolved[] {
    const resolved: Resolved[] = [];
    for (const [place, { change, accepted }] of this.#byPlace) {
      if (!survey.visits.some(({ zone }) => zone.id === change.zoneId)) this.#byPlace.delete(place);
      const records = survey.isFresh(change) && survey.visitOf(change.zoneId)?.records;
      if (!records) continue;
      // A batch lands whole, so any one trace of it will do.
      const isShown = accepted?.intents.some(
        (intent) => fateOf(intent, records, survey.basis.rules, false) === "landed",
      );
      if (accepted && !isShown && readFrom < accepted.until) continue;
      this.#byPlace.delete(place);
      resolved.push({ change, wasAccepted: accepted !== undefined });
    }
    for (const [place, { intent, until }] of this.#suspected) {
      const records = survey.visitOf(intent.zoneId)?.records;
      const isShown = records && fateOf(intent, records, survey.basis.rules, false) === "landed";
      if (isShown || until <= readFrom) this.#suspected.delete(place);
    }
    return resolved;
  }

  #of(zoneId: string): Write[] {
    return [...this.#byPlace.values()].filter(({ change }) => change.zoneId === zoneId);
  }
}
