// Words for the members of a group and their records.
import { printable } from "../dns/text.ts";
import type { MemberRecord, Membership } from "../ownership/members.ts";

export function describeMembership({ group, priority, failAfterMs }: Membership): string {
  const failAfter = failAfterMs === undefined ? "" : `, failAfter ${failAfterMs / 1000}s`;
  return `group ${group}, ${priority === 0 ? "leaving" : `priority ${priority}`}${failAfter}`;
}

export function malformedWarnings(records: readonly MemberRecord[]): string[] {
  return records
    .filter(({ member }) => !member)
    .map(
      ({ record }) =>
        `the TXT record ${printable(record.id)} at ${record.name} is no valid member record, and is ignored; correct or delete it`,
    );
}
