// What the person does with backups: starts a restore, and ends it in each of the ways there are.
import { advance, anyOf } from "../clock.ts";
import { RESTORE } from "../saved.ts";
import { markerOf } from "../standing.ts";
import { RESOURCE } from "./cluster.ts";
import type { Member, Wish } from "./member.ts";
import { edit } from "./person.ts";
import { ALL_NAMES, EXCHANGERS, MAIL, markedBy, priorityOf, TARGETS } from "./records.ts";
import { comeToRest } from "./rest.ts";
import { type Restore, savedTargets } from "./restores.ts";
import type { Stage } from "./stage.ts";
import { addStrangerAt } from "./strangers.ts";

const UNKNOWN_SERIAL = "999";

function annotate(stage: Stage, member: Member, restore: Restore | undefined) {
  stage.note?.(
    `${member.cluster.name} RESTORES ${restore?.value ?? "nothing"} ${JSON.stringify([...(restore?.saved ?? [])])}`,
  );
  member.setRestore(restore);
  const annotations = { [RESTORE]: restore?.value ?? null };
  member.onItsClock(() => member.cluster.edit(RESOURCE, { metadata: { annotations } }));
}

function backupsOf({ cluster }: Member) {
  return cluster.configMaps.backupsOf(RESOURCE);
}

/** Drops the name, or gives it other values. */
function mistakeAt(name: string, { targets }: Wish) {
  if (Math.random() < 0.3) targets.delete(name);
  else targets.set(name, anyOf(name === MAIL ? EXCHANGERS : TARGETS));
}

/** Often one that has just made a mistake at a name that it serves, since most other backups are of takeovers. */
async function chooseMember(stage: Stage) {
  const members = stage.members.filter(({ wish }) => wish);
  const served = members.flatMap((member) =>
    ALL_NAMES.filter((name) => markedBy(stage.home, name, member.owner)).map((name) => ({ member, name })),
  );
  const mistake = Math.random() < 0.6 ? anyOf(served) : undefined;
  if (mistake) {
    edit(stage, mistake.member, (wish) => mistakeAt(mistake.name, wish));
    await advance(anyOf([3000, 20_000, 70_000]));
  }
  const candidates = members.filter((member) => backupsOf(member).length > 0);
  return candidates.find((member) => member === mistake?.member) ?? anyOf<Member | undefined>(candidates);
}

/** Returns the member that restores, and what, if any has a backup. */
export async function startRestore(stage: Stage) {
  const member = await chooseMember(stage);
  if (!member) return undefined;
  const backups = backupsOf(member);
  const chosen = Math.random() < 0.1 ? [] : anyOf([backups, backups.slice(-1), [anyOf(backups)]]);
  const fellows = chosen.flatMap(({ ownerId, sets }) =>
    sets.flatMap(({ before }) => before.map(markerOf)).filter((owner) => owner !== ownerId),
  );
  if (chosen.length === 0) stage.tally["restores of an unknown backup"]++;
  if (fellows.length > 0) stage.tally["restores of a backup with a fellow's records"]++;
  if (fellows.some((owner) => priorityOf(stage.home, owner) === 0)) stage.tally["restores after that fellow left"]++;
  const restore =
    chosen.length > 0
      ? { value: chosen.map(({ serial }) => serial).join(), saved: savedTargets(chosen) }
      : { value: UNKNOWN_SERIAL, saved: undefined };
  annotate(stage, member, restore);
  return { member, restore };
}

/** The spec is mended, which ends the restore. Then the same mistake comes again, and so does the annotation. */
async function mendAndRepeat(stage: Stage, member: Member, { value, saved }: Restore) {
  const names = [...(saved ?? [])];
  edit(stage, member, ({ targets }) => {
    for (const [name, values] of names) targets.set(name, values);
  });
  await comeToRest(stage);
  if (member.restore) return;
  const isAnew = Math.random() < 0.3;
  stage.tally[isAnew ? "restores asked for again" : "finished restores put back"]++;
  edit(stage, member, (wish) => {
    for (const [name] of names) mistakeAt(name, wish);
  });
  annotate(stage, member, { value: isAnew ? `${value}@again` : value, saved });
}

/** A stranger comes to each pinned name, and the spec drops it. */
function refuseAndDrop(stage: Stage, member: Member, { saved }: Restore) {
  for (const name of saved?.keys() ?? []) {
    addStrangerAt(stage, name);
    edit(stage, member, ({ targets }) => targets.delete(name));
  }
}

/** At rest. An annotation that is left standing must not keep the member from leaving. */
export async function endRestore(stage: Stage, member: Member, restore: Restore) {
  const way = anyOf(["mended", "mended", "refused", "removed", "left standing"]);
  if (way === "left standing" || !member.wish) return;
  if (way === "mended") await mendAndRepeat(stage, member, restore);
  else if (way === "refused") refuseAndDrop(stage, member, restore);
  else annotate(stage, member, undefined);
  await comeToRest(stage);
}
