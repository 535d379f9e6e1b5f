import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { keyOf } from "../../api/metadata.ts";
import type { Survey } from "../../controller/survey.ts";
import { claimName, readClaim } from "../../ownership/markers.ts";

/** The owners whose claims name the resource, apart from those that it calls former owners. */
export function claimantsOf({ metadata }: CloudflareDns, { visits, basis: { rules } }: Survey): string[] {
  const stem = claimName(rules.owner.prefix, "");
  const owners = visits
    .flatMap(({ records }) => [...(records?.values() ?? [])].flat())
    .filter(({ type, name }) => type === "TXT" && name.startsWith(stem))
    .map(({ content }) => readClaim(content))
    .flatMap((claim) =>
      claim.kind === "owner" && claim.resource === `CloudflareDNS/${keyOf(metadata)}` ? claim.ownerId : [],
    );
  return [...new Set(owners)].filter((id) => !rules.adoption.formerOwners.has(id)).sort();
}
