// No record is changed or deleted until it is saved.

import { isDeepStrictEqual } from "node:util";
import { pending } from "../../api/hold.ts";
import type { BackupHead, SavedSet } from "../../backup/format.ts";
import { needsBackup, savedSetOf } from "../../backup/saved-sets.ts";
import { KubeError } from "../../kube/client.ts";
import type { Change } from "../../plan/change.ts";
import { placeOf } from "../../plan/change.ts";
import { UNOWNED } from "../../plan/decision.ts";
import type { ObservedPass } from "../pass.ts";

/** A failed save waits on the cluster, as for a quota to be raised. */
const RETRY_MS = 10_000;

/** What has been saved for changes that are still to land, so that retrying one makes no second backup. */
export class BackupLog {
  #saved = new Map<string, { readonly serial: number; readonly set: SavedSet }>();

  has(change: Change, set: SavedSet, heads: readonly BackupHead[] = []): boolean {
    const saved = this.#saved.get(placeOf(change));
    return (
      saved !== undefined &&
      heads.some(({ serial, isComplete }) => serial === saved.serial && isComplete) &&
      isDeepStrictEqual(saved.set, set)
    );
  }

  note(change: Change, set: SavedSet, serial: number): void {
    this.#saved.set(placeOf(change), { serial, set });
  }

  /** Forgets all but these changes. */
  retain(changes: readonly Change[]): void {
    const places = new Set(this.#saved.size > 0 ? changes.map(placeOf) : []);
    this.#saved = new Map([...this.#saved].filter(([place]) => places.has(place)));
  }
}

/** Saves what these changes would lose, in one backup. Returns those that may go ahead. */
export async function backUp(pass: ObservedPass, changes: readonly Change[]): Promise<readonly Change[]> {
  const { catalog, zones, rules, backoff, log } = pass;
  if (!catalog) return changes;
  const { patcher, plan, backups } = pass.state;
  const unsaved = new Map<Change, SavedSet>();
  for (const change of changes.filter(needsBackup)) {
    const ownership = plan.decisions.about(change.setKey).find((each) => each.change === change)?.ownership ?? UNOWNED;
    const set = savedSetOf(change, ownership, zones.readerOf(change.zoneId)?.zone.name ?? change.zoneId);
    if (!backups.has(change, set, catalog.headsOf(patcher.resource))) unsaved.set(change, set);
  }
  if (unsaved.size === 0) return changes;
  try {
    const serial = await catalog.save(patcher.resource, rules.owner.id, [...unsaved.values()]);
    if (serial === undefined) log.warn("the installation namespace is being deleted, so no backup is saved");
    else {
      for (const [change, set] of unsaved) backups.note(change, set, serial);
      log.info({ serial, names: unsaved.size }, "saved a backup");
    }
    return changes;
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    const hold = pending(
      `nothing is changed or deleted until a backup can be saved in the installation namespace: ${error.message}`,
      "BackupFailed",
    );
    backoff.add([...unsaved.keys()], "unsaved", hold, { retryAt: Date.now() + RETRY_MS });
    return changes.filter((change) => !unsaved.has(change));
  }
}
