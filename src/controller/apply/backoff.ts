import type { Hold } from "../../api/hold.ts";
import { backoffMs } from "../../cloudflare/backoff.ts";
import type { FailureKind } from "../../cloudflare/errors.ts";
import { split } from "../../plan/batches.ts";
import type { Change } from "../../plan/change.ts";
import { digestOf, placeOf } from "../../plan/change.ts";
import type { BackoffWait } from "../../plan/schedule.ts";

/**
 * `unisolated`: in a refused batch that was not split to the end. `unconfirmed`: accepted, but not seen afterwards.
 * `faulting`: draws a server error even when it is sent alone. `unsaved`: its backup failed, so it was not sent.
 */
export type RefusalKind = FailureKind | "unisolated" | "unconfirmed" | "faulting" | "unsaved";

export interface Refusal {
  readonly kind: RefusalKind;
  readonly hold: Hold;
  /** What Cloudflare said of an `invalid` change, or of others like it. */
  readonly cause?: string;
  /** When it was last refused in a batch of its own. */
  readonly triedAloneAt?: number;
  /** Shared by the changes that are sent together after server errors. The lowest `turn` goes first. */
  readonly cohort?: { readonly turn: number; readonly faults: number };
}

interface Timer {
  readonly failures: number;
  readonly until: number;
}

interface Entry extends Refusal {
  readonly digest: string;
  /** Each whose timer it has waited for. Going from one kind of refusal to another is no progress. */
  readonly groups: readonly string[];
}

type Details = Omit<Refusal, "kind" | "hold"> & { readonly retryAt?: number };

/**
 * The changes that Cloudflare did not take, so that they are not sent again at once. A change that differs is new.
 * One zone's refusals of one kind share a backoff: a thousand bad names must not mean a thousand timers.
 */
export class Backoff {
  readonly #byPlace = new Map<string, Entry>();
  readonly #timers = new Map<string, Timer>();
  #turn = 0;

  of(change: Change): Refusal | undefined {
    return this.#entryOf(change);
  }

  #entryOf(change: Change): Entry | undefined {
    const refusal = this.#byPlace.size > 0 ? this.#byPlace.get(placeOf(change)) : undefined;
    return refusal && refusal.digest === digestOf(change) ? refusal : undefined;
  }

  readonly waitOf = (change: Change): BackoffWait | undefined => {
    const refusal = this.of(change);
    if (!refusal) return undefined;
    const until = this.#timers.get(`${change.zoneId} ${refusal.kind}`)?.until ?? 0;
    return { hold: refusal.hold, until, isZoneFull: refusal.kind === "quota" };
  };

  failuresIn(zoneId: string, kind: RefusalKind): number {
    return this.#timers.get(`${zoneId} ${kind}`)?.failures ?? 0;
  }

  /** What was learnt of a change earlier stays, unless `details` says otherwise. */
  add(changes: readonly Change[], kind: RefusalKind, hold: Hold, { retryAt, ...details }: Details = {}): void {
    const groupOf = ({ zoneId }: Change): string => `${zoneId} ${kind}`;
    for (const change of changes) {
      const earlier = this.#entryOf(change);
      const groups = [...new Set([...(earlier?.groups ?? []), groupOf(change)])];
      this.#byPlace.set(placeOf(change), { ...earlier, ...details, kind, hold, groups, digest: digestOf(change) });
    }
    const now = Date.now();
    for (const group of new Set(changes.map(groupOf))) {
      const { failures = 0, until = 0 } = this.#timers.get(group) ?? {};
      if (until <= now)
        this.#timers.set(group, { failures: failures + 1, until: retryAt ?? now + backoffMs(failures + 1) });
    }
  }

  /**
   * A batch drew a server error or no answer. From its second in a row it is halved, in case some names are the cause.
   * One name goes ahead alone: if that gets through, the backoff starts anew, and if Cloudflare is down it keeps growing.
   */
  addFault(batch: readonly Change[], hold: Hold): void {
    const faults = 1 + ((batch[0] && this.of(batch[0])?.cohort?.faults) ?? 0);
    const isSplit = faults > 1 && batch.length > 1;
    if (isSplit) this.add(batch.slice(-1), "unavailable", hold, { cohort: { turn: -1, faults: 0 } });
    for (const part of isSplit ? split(batch.slice(0, -1)) : [batch]) {
      const kind = faults > 1 && !isSplit ? "faulting" : "unavailable";
      this.add(part, kind, hold, { cohort: { turn: ++this.#turn, faults } });
    }
  }

  /** Shortens the wait for this kind to `ms` at most. */
  hasten(zoneId: string, kind: RefusalKind, ms: number): void {
    const timer = this.#timers.get(`${zoneId} ${kind}`);
    if (timer) this.#timers.set(`${zoneId} ${kind}`, { ...timer, until: Math.min(timer.until, Date.now() + ms) });
  }

  /** Lets these kinds, or all, be tried again now, in one zone or in all. */
  expire(zoneId?: string, kinds?: readonly RefusalKind[]): void {
    for (const [group, { failures }] of this.#timers) {
      if (!kinds || kinds.some((kind) => group.endsWith(`${zoneId ?? ""} ${kind}`)))
        this.#timers.set(group, { failures, until: 0 });
    }
  }

  /** Cloudflare took `batch`: the zone works, and whatever kept these changes back is over, so backoff starts anew. */
  noteProgress(zoneId: string, batch: readonly Change[]): void {
    if (this.#timers.size === 0) return;
    // Being accepted is what an `unconfirmed` change did last time too.
    const overcome = batch.flatMap((change) => this.of(change)?.kind ?? []).filter((kind) => kind !== "unconfirmed");
    for (const kind of new Set(["unavailable", "denied", ...overcome])) this.#timers.delete(`${zoneId} ${kind}`);
  }

  /** Forgets all but these changes. */
  retain(changes: readonly Change[]): void {
    if (this.#byPlace.size === 0) return;
    const places = new Set(changes.map(placeOf));
    for (const place of this.#byPlace.keys()) if (!places.has(place)) this.#byPlace.delete(place);
    const groups = new Set([...this.#byPlace.values()].flatMap((entry) => entry.groups));
    for (const group of this.#timers.keys()) if (!groups.has(group)) this.#timers.delete(group);
  }
}
