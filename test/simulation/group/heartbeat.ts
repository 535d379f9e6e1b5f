// Judges the touches: a member that can write to the zone never looks dead, whatever its tunnel does.
import { trueTime } from "../clock.ts";
import { CUT_OFF } from "./hindrances.ts";
import { failAfterIn, MEMBERS, markedBy } from "./records.ts";
import type { Stage } from "./stage.ts";

/** Call before any write lands, since that may end a silence. */
export function checkHeartbeats(stage: Stage) {
  for (const { owner, hindrances, cluster } of stage.members) {
    const record = markedBy(stage.home, MEMBERS, owner);
    if (!record) continue;
    const [touchedAt, failAfterMs] = [Date.parse(record.modified_on), failAfterIn(record)];
    if (trueTime() - touchedAt >= failAfterMs && hindrances.longestClearMs(touchedAt, CUT_OFF) >= failAfterMs)
      stage.violate("heartbeat", `${cluster.name} could write to the zone, and was silent for its failAfter`);
  }
}
