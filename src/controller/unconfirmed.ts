import type { PendingWrite } from "../api/status.ts";
import { type Change, placeOf } from "../plan/change.ts";
import { fateOf } from "../plan/intents.ts";
import type { Survey } from "./survey.ts";

const FIRST_LOOK_MS = 400;

interface Acceptance {
  readonly intents: readonly PendingWrite[];
  readonly at: number;
  /** After this, a read that does not show the write is believed. */
  readonly until: number;
}

interface Write {
  readonly change: Change;
  readonly accepted?: Acceptance;
  /** When a read last failed to show it. */
  missedAt?: number;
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

  get changes(): Change[] {
    return [...this.#byPlace.values()].map(({ change }) => change);
  }

  has(place: Pick<Change, "zoneId" | "hostname">): boolean {
    return this.#byPlace.size > 0 && this.#byPlace.has(placeOf(place));
  }

  add(change: Change, accepted?: Acceptance): void {
    this.#byPlace.set(placeOf(change), { change, accepted });
  }

  /** Until when an accepted write to the zone may stay out of sight, if there is one. */
  deadline(zoneId: string): number | undefined {
    return this.#of(zoneId).reduce((latest, { accepted }) => Math.max(latest, accepted?.until ?? 0), 0) || undefined;
  }

  /** When to read the zone again. The wait doubles with each look. */
  nextLookAt(zoneId: string): number {
    return this.#of(zoneId).reduce((soonest, { accepted, missedAt }) => {
      if (!accepted || missedAt === undefined) return 0;
      return Math.min(soonest, missedAt + Math.max(missedAt - accepted.at, FIRST_LOOK_MS), accepted.until);
    }, Number.POSITIVE_INFINITY);
  }

  /** Takes out the changes that the survey has answered for. Its reads began after `readFrom`. */
  resolve(survey: Survey, readFrom: number): Resolved[] {
    const resolved: Resolved[] = [];
    for (const [place, write] of this.#byPlace) {
      const { change, accepted } = write;
      if (!survey.visits.some(({ zone }) => zone.id === change.zoneId)) this.#byPlace.delete(place);
      const records = survey.isFresh(change) && survey.visitOf(change.zoneId)?.records;
      if (!records) continue;
      // A batch lands whole, so any one trace of it will do.
      const isShown = accepted?.intents.some(
        (intent) => fateOf(intent, records, survey.basis.rules, false) === "landed",
      );
      if (accepted && !isShown && readFrom < accepted.until) write.missedAt = Date.now();
      else {
        this.#byPlace.delete(place);
        resolved.push({ change, wasAccepted: accepted !== undefined });
      }
    }
    return resolved;
  }

  #of(zoneId: string): Write[] {
    return [...this.#byPlace.values()].filter(({ change }) => change.zoneId === zoneId);
  }
}
