// Words for the members of a group and their records.
import type { Membership } from "../ownership/members.ts";

export function describeMembership({ group, priority, failAfterMs }: Membership): string {
  const failAfter = failAfterMs === undefined ? "" : `, failAfter ${failAfterMs / 1000}s`;
  return `group ${group}, ${priority === 0 ? "leaving" : `priority ${priority}`}${failAfter}`;
}
