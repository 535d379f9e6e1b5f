// The owner ID of a resource that has no claim, as with mail records alone. Only its records' comments tell it.
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import type { ClusterView } from "../../api/kinds.ts";
import { addTo } from "../../dns/collections.ts";
import { type SetKey, setKeyOfRecord } from "../../dns/record-sets.ts";
import { claimantsOf } from "../../ownership/claimants.ts";
import { readClaim, readComment } from "../../ownership/markers.ts";
import type { ObservedState } from "../../plan/observed-state.ts";
import type { Rules } from "../../plan/rules.ts";
import { setsAskedBy } from "./asked.ts";
import { memberRecordsOf } from "./members.ts";

/** The record sets of each owner that no claim, member record or annotation accounts for. */
function setsOfNamelessOwners(observed: ObservedState, { owner, adoption, sweep }: Rules): Map<string, SetKey[]> {
  const named = new Set([...adoption.formerOwners, ...(sweep ?? [])]);
  for (const { member } of memberRecordsOf(observed, owner.prefix)) if (member) named.add(member.ownerId);
  const sets = new Map<string, SetKey[]>();
  for (const record of [...observed.zones.values()].flatMap((zone) => [...zone.values()].flat())) {
    const [claim, comment] = [readClaim(record.content), readComment(record.comment)];
    if (claim.kind === "owner" && claim.resource) named.add(claim.ownerId);
    const setKey = setKeyOfRecord(record);
    if (comment.kind === "owner" && setKey) addTo(sets, comment.ownerId, setKey);
  }
  return new Map([...sets].filter(([id]) => !named.has(id)));
}

function overlap(owned: readonly SetKey[], asked: ReadonlySet<SetKey>): number {
  return new Set(owned.filter((setKey) => asked.has(setKey))).size;
}

/** The owner that has most of what the resource asks for, unless another resource with no claim fits it as well. */
export function ownerByComments(
  resource: CloudflareDns,
  view: ClusterView,
  observed: ObservedState,
  rules: Rules,
): string | undefined {
  const owners = setsOfNamelessOwners(observed, rules);
  if (owners.size === 0) return undefined;
  const asked = setsAskedBy(resource, view);
  const rivals = [...view.CloudflareDNS.values()]
    .filter((other) => other !== resource && claimantsOf(other, observed.zones.values()).length === 0)
    .map((other) => setsAskedBy(other, view));
  const [best, second] = [...owners]
    .map(([id, owned]) => ({ id, owned, fit: overlap(owned, asked) }))
    .filter(({ owned, fit }) => fit > 0 && rivals.every((rival) => overlap(owned, rival) < fit))
    .sort((a, b) => b.fit - a.fit);
  return best && best.fit !== second?.fit ? best.id : undefined;
}
