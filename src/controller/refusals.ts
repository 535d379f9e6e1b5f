import { backoffMs } from "../cloudflare/backoff.ts";
import type { FailureKind } from "../cloudflare/errors.ts";
import { type Change, digestOf, placeOf } from "../plan/change.ts";
import type { Hold } from "../sources/want.ts";

/** `unisolated`: in a refused batch that was not split to the end. `unconfirmed`: accepted, but not seen afterwards. */
export type RefusalKind = FailureKind | "unisolated" | "unconfirmed";

export interface Refusal {
  readonly kind: RefusalKind;
  readonly hold: Hold;
  readonly at: number;
}

interface Backoff {
  readonly failures: number;
  readonly until: number;
}

/**
 * The changes that Cloudflare did not take, so that they are not sent again at once. A change that differs is new.
 * One zone's refusals of one kind share a backoff: a thousand bad names must not mean a thousand timers.
 */
export class Refusals {
  readonly #byPlace = new Map<string, Refusal & { readonly digest: string; readonly group: string }>();
  readonly #backoffs = new Map<string, Backoff>();

  of(change: Change): Refusal | undefined {
    const refusal = this.#byPlace.size > 0 ? this.#byPlace.get(placeOf(change)) : undefined;
    return refusal && refusal.digest === digestOf(change) ? refusal : undefined;
  }

  retryAt({ zoneId }: Change, { kind }: Refusal): number {
    return this.#backoffs.get(`${zoneId} ${kind}`)?.until ?? 0;
  }

  add(changes: readonly Change[], kind: RefusalKind, hold: Hold, retryAt?: number): void {
    const at = Date.now();
    for (const change of changes) {
      const group = `${change.zoneId} ${kind}`;
      this.#byPlace.set(placeOf(change), { kind, hold, at, group, digest: digestOf(change) });
      const { failures = 0, until = 0 } = this.#backoffs.get(group) ?? {};
      if (until <= at)
        this.#backoffs.set(group, { failures: failures + 1, until: retryAt ?? at + backoffMs(failures + 1) });
    }
  }

  /** Lets these kinds, or all, be tried again now. */
  expire(zoneId?: string, kinds?: readonly RefusalKind[]): void {
    for (const [group, { failures }] of this.#backoffs) {
      if (!kinds || kinds.some((kind) => group === `${zoneId} ${kind}`))
        this.#backoffs.set(group, { failures, until: 0 });
    }
  }

  /** Forgets all but these changes. */
  retain(changes: readonly Change[]): void {
    if (this.#byPlace.size === 0) return;
    const places = new Set(changes.map(placeOf));
    for (const place of this.#byPlace.keys()) if (!places.has(place)) this.#byPlace.delete(place);
    const groups = new Set([...this.#byPlace.values()].map(({ group }) => group));
    for (const group of this.#backoffs.keys()) if (!groups.has(group)) this.#backoffs.delete(group);
  }
}
