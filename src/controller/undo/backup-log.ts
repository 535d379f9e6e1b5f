import { isDeepStrictEqual } from "node:util";
import type { BackupHead, SavedSet } from "../../backup/format.ts";
import { groupBy } from "../../dns/collections.ts";
import type { SetKey } from "../../dns/record-sets.ts";
import { familyOf } from "../../dns/record-sets.ts";
import type { Change } from "../../plan/change.ts";
import { placeOf } from "../../plan/change.ts";
import { mayReplace } from "../../plan/order.ts";

/** What is remembered, between passes, for the backups of changes that are still to land. */
export class BackupLog {
  /** So that retrying a change makes no second backup. */
  readonly #saved = new Map<string, { readonly serial: number; readonly set: SavedSet }>();
  /** By a text's withdrawal: the texts that were published in its stead, which undoing the edit must remove. */
  readonly #replacements = new Map<string, Map<SetKey, Change>>();

  has(change: Change, set: SavedSet, heads: readonly BackupHead[] = []): boolean {
    const saved = this.#saved.get(placeOf(change));
    return (
      saved !== undefined &&
      heads.some(({ serial, isComplete }) => serial === saved.serial && isComplete) &&
      isDeepStrictEqual(saved.set, set)
    );
  }

  noteSaved(change: Change, set: SavedSet, serial: number): void {
    this.#saved.set(placeOf(change), { serial, set });
  }

  /** `due` are about to be written, and `planned` are all the changes that there are. */
  noteReplacements(due: readonly Change[], planned: readonly Change[]): void {
    const texts = groupBy(
      due.filter(({ kind, setKey }) => kind === "publish" && familyOf(setKey) === "TXT"),
      ({ hostname }) => hostname,
    );
    for (const change of texts.size > 0 ? planned : []) {
      for (const text of texts.get(change.hostname)?.filter((each) => mayReplace(each, change)) ?? []) {
        this.#replacements.set(
          placeOf(change),
          (this.#replacements.get(placeOf(change)) ?? new Map<SetKey, Change>()).set(text.setKey, text),
        );
      }
    }
  }

  replacementsOf(withdrawal: Change): Change[] {
    return [...(this.#replacements.get(placeOf(withdrawal))?.values() ?? [])];
  }

  /** Forgets all but these changes. */
  retain(changes: readonly Change[]): void {
    const places = new Set(this.#saved.size + this.#replacements.size > 0 ? changes.map(placeOf) : []);
    for (const map of [this.#saved, this.#replacements])
      for (const place of map.keys()) if (!places.has(place)) map.delete(place);
  }
}
