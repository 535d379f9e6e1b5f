// Judges each batch as it lands: whose records it touched, and whether it left a wanted name with no answer.
import type { DnsRecord } from "../../support/cloudflare/record.ts";
import { trueTime } from "../clock.ts";
import { markerOf } from "../standing.ts";
import type { Member } from "./member.ts";
import { answerAt, claimName, describe, failAfterIn, MEMBERS, markedBy, NAMES, priorityIn } from "./records.ts";
import type { Stage } from "./stage.ts";

/** The longest that a watch takes to deliver an edit. */
const WATCH_LAG_MS = 200;
/** A pass with no fault, and one more if its reads lagged. */
const WORK_MS = 15_000;

export class Referee {
  readonly #stage: Stage;
  /** By owner and name: when its claim went, or its priority became 0. */
  readonly #leftAt = new Map<string, number>();
  /** By owner: each stretch of its failAfter or more in which its member record did not change. */
  readonly #silences: { owner: string | undefined; from: number; to: number }[] = [];

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /** The batch rests on reads made since `readAt`. */
  batchLanded(author: Member, readAt: number, before: readonly DnsRecord[]) {
    const { home } = this.#stage;
    const changed = before.filter((record) => home.get(record.id) !== record);
    for (const record of changed) {
      this.#checkOwnership(author, record);
      this.#follow(record);
    }
    for (const name of NAMES) {
      const lost = changed.filter((record) => record.name === name && record.type !== "TXT");
      if (lost.length === 0) continue;
      if (answerAt(home, name).length === 0) this.#checkGap(name, author, readAt - author.lagMs, before);
      else
        this.#countTakeover(
          name,
          lost.map(markerOf).find((owner) => owner !== author.owner),
        );
    }
  }

  #checkOwnership(author: Member, record: DnsRecord) {
    const stage = this.#stage;
    const what = `${author.cluster.name} changed ${describe([record])}`;
    if (stage.strangers.has(record.id)) stage.violate("ownership", `${what}, a stranger's`);
    const isFellows = markerOf(record)?.split("/")[0] !== author.cluster.name;
    if (isFellows && record.type === "TXT") stage.violate("ownership", `${what}, a fellow's marker`);
  }

  #follow(former: DnsRecord) {
    const [owner, current, now] = [markerOf(former), this.#stage.home.get(former.id), trueTime()];
    if (former.name === MEMBERS) {
      const from = Date.parse(former.modified_on) + failAfterIn(former);
      this.#silences.push({ owner, from, to: now });
      if (current && priorityIn(current) === 0 && priorityIn(former) > 0)
        for (const name of NAMES) if (!this.#isLeaver(name, owner, former)) this.#leftAt.set(`${owner} ${name}`, now);
    }
    const name = NAMES.find((each) => claimName(each) === former.name);
    const memberRecord = markedBy(this.#stage.home, MEMBERS, owner);
    if (name && !current && memberRecord && priorityIn(memberRecord) > 0) this.#leftAt.set(`${owner} ${name}`, now);
  }

  #isLeaver(name: string, owner: string | undefined, memberRecord: DnsRecord) {
    return priorityIn(memberRecord) === 0 || !markedBy(this.#stage.home, claimName(name), owner);
  }

  /** Whether a reader with this lag may, at some time from `since` on, have taken the owner for dead. */
  #wasSilent(owner: string | undefined, since: number, lagMs: number) {
    const record = markedBy(this.#stage.home, MEMBERS, owner);
    const open = record && { owner, from: Date.parse(record.modified_on) + failAfterIn(record), to: trueTime() };
    // A lagging read adds to a silence.
    return [...this.#silences, ...(open ? [open] : [])].some(
      (silence) => silence.owner === owner && silence.from - lagMs <= silence.to && silence.to >= since,
    );
  }

  #countTakeover(name: string, owner: string | undefined) {
    const { home, tally } = this.#stage;
    const memberRecord = markedBy(home, MEMBERS, owner);
    if (!memberRecord) return;
    tally.takeovers++;
    if (this.#isLeaver(name, owner, memberRecord)) tally["takeovers from a leaver"]++;
    else if (this.#wasSilent(owner, trueTime(), 0)) tally["takeovers from a silent member"]++;
  }

  /** The author has seen all that was in the zone at `seenAt`. */
  #checkGap(name: string, author: Member, seenAt: number, before: readonly DnsRecord[]) {
    const stage = this.#stage;
    const { tally, times } = stage;
    for (const member of stage.members) {
      const claim = before.find((record) => record.name === claimName(name) && markerOf(record) === member.owner);
      const askedAt = member.wantedSince.get(name);
      if (!claim || askedAt === undefined || !member.isRunning) continue;
      const claimedAt = Date.parse(claim.created_on);
      // Only the author's own wish is known to it other than by a claim.
      const isUnseen = claimedAt >= seenAt || (member === author && askedAt + WATCH_LAG_MS >= seenAt + author.lagMs);
      const leftAt = this.#leftAt.get(`${author.owner} ${name}`) ?? Infinity;
      const hasWaited = trueTime() - leftAt >= times.settleMs;
      const clearMs = member.hindrances.longestClearMs(Math.max(leftAt, askedAt), trueTime());
      if (isUnseen) tally["gaps: the claim came after the leaver's read"]++;
      else if (member !== author && this.#wasSilent(member.owner, seenAt, author.lagMs))
        tally["gaps: the member was silent for its failAfter"]++;
      else if (hasWaited && clearMs < times.resyncMs + WORK_MS)
        tally["gaps: the member was hindered while the leaver waited"]++;
      else stage.violate("answer", `${author.cluster.name} emptied ${name}, which ${member.cluster.name} wants`);
    }
  }
}
