// The records of those who are not in the group, some of which look much like a fellow's.
import type { RecordInput } from "../../support/cloudflare/record.ts";
import { Refusal } from "../../support/cloudflare/reply.ts";
import { nth } from "../clock.ts";
import { hasStrangerAt } from "./oracle.ts";
import { ALL_NAMES, claimName, describe, GROUP, MAIL, MEMBERS, STRANGER } from "./records.ts";
import type { Stage } from "./stage.ts";

const OWNER = `cfgate/owner=${STRANGER}`;
const CLAIM = `heritage=cfgate,${OWNER},cfgate/resource=CloudflareDNS/dns/other`;

function recordsFor(name: string, variant: number): RecordInput[] {
  const address = { type: "A", name, content: "198.51.100.1" };
  const rival = (membership: string) => [
    { ...address, comment: OWNER },
    { type: "TXT", name: claimName(name), content: `"${CLAIM}"` },
    { type: "TXT", name: MEMBERS, content: `"${CLAIM},${membership}"` },
  ];
  return nth(
    [
      [address],
      [{ type: "MX", name: MAIL, content: "mx.example.org", priority: 5 }],
      [{ type: "TXT", name, content: '"a note"' }],
      rival("cfgate/group=other,cfgate/priority=1"),
      rival(`cfgate/group=${GROUP},cfgate/priority=low`),
    ],
    variant,
  );
}

function noteStrangers(stage: Stage) {
  stage.noteEdit();
  stage.note?.(`the strangers have ${describe(stage.home.records.filter(({ id }) => stage.strangers.has(id)))}`);
  for (const name of ALL_NAMES)
    for (const { hindrances } of stage.members) hindrances.set(`stranger at ${name}`, hasStrangerAt(stage, name));
}

export function addStranger(stage: Stage, name: string, variant: number) {
  try {
    for (const { id } of stage.home.batch({ posts: recordsFor(name, variant) }).posts) stage.strangers.add(id);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  noteStrangers(stage);
}

/** An unmarked record that blocks the name, unless a CNAME is there. */
export function addStrangerAt(stage: Stage, name: string) {
  addStranger(stage, name, name === MAIL ? 1 : 0);
}

export function removeStrangers(stage: Stage) {
  for (const id of stage.strangers) stage.home.remove(id);
  stage.strangers.clear();
  noteStrangers(stage);
}
