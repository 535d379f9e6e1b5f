// What the members of a group share: one zone, the strangers in it, and the account of what happened.
import type { Zone } from "../../support/cloudflare/zone.ts";
import { anyOf, nth } from "../clock.ts";
import { type Counts, STATES, World } from "../world.ts";
import type { Member } from "./member.ts";
import { Referee } from "./safety.ts";

/** The defaults of `cfdns run`. A standby learns of a leaver at its resync, so that cannot be put off here. */
const TIMES = { resyncMs: 60_000, withdrawDelayMs: 15_000, settleMs: 120_000 };

export const GROUP_STATES = [
  "passes",
  "batches",
  "touches",
  "crashes",
  "lost replies",
  "late landings",
  "lagging reads",
  "requests lost to a partition",
  "stale batches refused",
  "takeovers",
  "takeovers from a leaver",
  "takeovers from a silent member",
  "united answers at rest",
  "addresses wanted twice at rest",
  "CNAMEs among equals at rest",
  "MX sets wanted twice at rest",
  "rests with a dead member",
  "rests with a stranger at a name",
  "gaps: the claim came after the leaver's read",
  "gaps: the member was silent for its failAfter",
  "gaps: the member was hindered while the leaver waited",
] as const;
export type GroupCounts = Record<(typeof GROUP_STATES)[number], number>;

export class Stage extends World {
  readonly tally: GroupCounts;
  readonly home: Zone = nth(this.zones, 0);
  readonly members: Member[] = [];
  readonly referee: Referee = new Referee(this);
  /** The IDs of the records that are no member's. */
  readonly strangers = new Set<string>();
  /** Backups are slow to make, so few histories have them. */
  readonly times = { ...TIMES, backupRetentionMs: Math.random() < 0.1 ? 604_800_000 : 0 };
  /** Those sent, other than touches. */
  batches = 0;
  /** When the last late batch lands. */
  lastLandingAt = 0;

  constructor(faultRate: number, tally: GroupCounts, trace?: string[]) {
    super(faultRate, Object.fromEntries(STATES.map((state) => [state, 0])) as Counts, trace);
    this.tally = tally;
    this.home.quota = null;
    this.cloudflare.maxRecordsPerPage = anyOf([5000, 5000, 5000, 5000, 5000, 6]);
  }

  noteEdit() {
    for (const { lag } of this.members) lag.noteChange();
  }
}
