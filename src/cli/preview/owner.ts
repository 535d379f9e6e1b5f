// Finds in the zones the owner ID of a resource that has no status.

import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { keyOf } from "../../api/metadata.ts";
import { claimantsOf } from "../../ownership/claimants.ts";
import type { Member, Membership } from "../../ownership/members.ts";
import type { ObservedState } from "../../plan/observed-state.ts";
import type { Rules } from "../../plan/rules.ts";
import { describeMembership } from "../member-words.ts";
import type { OwnerInfo } from "./inputs.ts";
import { NEW_OWNER } from "./inputs.ts";
import { memberRecordsOf } from "./members.ts";

export interface FoundOwner {
  readonly owner: OwnerInfo;
  /** Set if the owner may be a fellow instead. */
  readonly doubt?: string;
}

const REMEDY = `pass its status.ownerId as --owner, or --owner ${NEW_OWNER} if it is not applied yet`;

function owning(id: string | undefined): FoundOwner {
  return { owner: id === undefined ? { origin: "none" } : { origin: "claims", id } };
}

function isSame(a: Membership, b: Membership): boolean {
  return a.group === b.group && a.priority === b.priority && a.failAfterMs === b.failAfterMs;
}

/** Members often have one namespace and name. A priority cannot tell them apart, since the manifest may change it. */
function amongMembers(ids: readonly string[], members: readonly Member[], wanted: Membership): FoundOwner {
  const memberOf = (id: string): Member | undefined => members.find(({ ownerId }) => ownerId === id);
  const [only] = ids.length === 1 ? ids.map(memberOf) : [];
  if (only && isSame(only, wanted)) {
    const doubt = `${only.ownerId} is taken for this resource, but may be a member of the same name in another cluster; ${REMEDY}`;
    return { ...owning(only.ownerId), doubt };
  }
  const choices = ids.map((id) => {
    const member = memberOf(id);
    return `${id} (${member ? describeMembership(member) : "no member"})`;
  });
  throw new Error(
    `the zones cannot tell this resource from a member of the same name in another cluster: ${choices.join(", ")}; ${REMEDY}`,
  );
}

export function ownerByClaims(resource: CloudflareDns, observed: ObservedState, rules: Rules): FoundOwner {
  const { membership, adoption, sweep, owner } = rules;
  const members = memberRecordsOf(observed, owner.prefix)
    .flatMap(({ member }) => member ?? [])
    .filter((member) => member.resource === keyOf(resource.metadata));
  const named = new Set([...claimantsOf(resource, observed.zones.values()), ...members.map(({ ownerId }) => ownerId)]);
  const ids = [...named].filter((id) => !adoption.formerOwners.has(id) && !sweep?.has(id)).sort();
  if (membership && members.some(({ ownerId, group }) => group === membership.group && ids.includes(ownerId))) {
    return amongMembers(ids, members, membership);
  }
  if (ids.length <= 1) return owning(ids[0]);
  throw new Error(`claims of several owners name this resource: ${ids.join(", ")}; choose one with --owner`);
}
