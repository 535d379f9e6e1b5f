// What the zones themselves say about whom an owner's names are published for.
import type { DnsRecord, ZoneRecords } from "../dns/records.ts";
import { isOurClaim, isOurRecord, markedNames, type Viewpoint } from "./holding.ts";
import { type ClaimSource, claimName, readClaimComment } from "./markers.ts";

export interface Published {
  /** From the comment of the name's claim, if it has one. */
  readonly source: ClaimSource | undefined;
  readonly records: readonly DnsRecord[];
}

/** Every name that carries the owner's markers, apart from those that `skip` has. */
export function publishedNames(
  zones: Iterable<ZoneRecords>,
  owner: Viewpoint["owner"],
  skip: ReadonlyMap<string, unknown>,
): Map<string, Published> {
  const published = new Map<string, Published>();
  for (const zone of zones) {
    for (const hostname of markedNames(zone, owner, skip)) {
      const claim = zone.get(claimName(owner.prefix, hostname))?.find((record) => isOurClaim(record, owner));
      const records = zone.get(hostname)?.filter((record) => isOurRecord(record, owner.id)) ?? [];
      if (!published.has(hostname))
        published.set(hostname, { source: claim && readClaimComment(claim.comment), records });
    }
  }
  return published;
}
