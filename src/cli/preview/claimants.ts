import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { keyOf } from "../../api/metadata.ts";
import type { ObservedZones } from "../../observe/observed-zones.ts";
import { claimName, readClaim } from "../../ownership/markers.ts";
import type { Rules } from "../../plan/rules.ts";

/** The owners whose claims name the resource, apart from those that it calls former owners. */
export function claimantsOf({ metadata }: CloudflareDns, { readers }: ObservedZones, rules: Rules): string[] {
  const stem = claimName(rules.owner.prefix, "");
  const owners = readers
    .flatMap(({ records }) => [...(records?.values() ?? [])].flat())
    .filter(({ type, name }) => type === "TXT" && name.startsWith(stem))
    .map(({ content }) => readClaim(content))
    .flatMap((claim) =>
      claim.kind === "owner" && claim.resource === `CloudflareDNS/${keyOf(metadata)}` ? claim.ownerId : [],
    );
  return [...new Set(owners)].filter((id) => !rules.adoption.formerOwners.has(id)).sort();
}
