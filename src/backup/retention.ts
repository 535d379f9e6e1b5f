// Which of one resource's backups are to go.

import type { BackupHead } from "./format.ts";

const MAX_BACKUPS = 200;

function size({ isComplete, updates, deletes }: BackupHead): number {
  return isComplete ? updates + deletes : 0;
}

/** `heads` are oldest first. Those `pinned` by a restore stay, and the newest goes only by age. */
export function surplusBackups(
  heads: readonly BackupHead[],
  expiredAt: number,
  pinned: readonly number[],
): BackupHead[] {
  const free = heads.filter(({ serial }) => !pinned.includes(serial));
  const expired = free.filter(({ takenAt }) => Date.parse(takenAt) <= expiredAt);
  const smallestFirst = free
    .filter((head) => !expired.includes(head) && head !== heads.at(-1))
    .sort((a, b) => size(a) - size(b));
  return expired.concat(smallestFirst.slice(0, Math.max(0, heads.length - expired.length - MAX_BACKUPS)));
}
