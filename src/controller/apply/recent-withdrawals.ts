import type { Change, Place } from "../../plan/change.ts";
import { placeOf } from "../../plan/change.ts";

const HISTORY_MS = 600_000;

/** The withdrawals that still count against `safety.maxDeletions`. A restart forgets them. */
export class RecentWithdrawals {
  readonly #sent = new Map<string, Place & { readonly at: number }>();

  get places(): Place[] {
    const oldest = Date.now() - HISTORY_MS;
    for (const [key, { at }] of this.#sent) if (at <= oldest) this.#sent.delete(key);
    return [...this.#sent.values()];
  }

  noteSent(changes: readonly Change[]): void {
    for (const { kind, zoneId, setKey } of changes) {
      if (kind === "withdraw") this.#sent.set(placeOf({ zoneId, setKey }), { zoneId, setKey, at: Date.now() });
    }
  }
}
