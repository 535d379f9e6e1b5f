// The owners whose claims name one resource. There are several once it has been made again, or its cluster has.

import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { keyOf } from "../api/metadata.ts";
import type { ZoneRecords } from "../dns/records.ts";
import { readClaim } from "./markers.ts";
import { memberRecordsIn } from "./members.ts";
import type { Owner } from "./owner.ts";
import { ownStatus } from "./owner.ts";

const MAX_PREDECESSORS = 100;

/** Each listing is searched once. The owner IDs, by the resource that their claims name. */
const searched = new WeakMap<ZoneRecords, ReadonlyMap<string, ReadonlySet<string>>>();

function search(zone: ZoneRecords): Map<string, Set<string>> {
  const owners = new Map<string, Set<string>>();
  for (const records of zone.values()) {
    for (const { type, content } of records) {
      const claim = type === "TXT" ? readClaim(content) : undefined;
      if (claim?.kind === "owner" && claim.resource)
        owners.set(claim.resource, (owners.get(claim.resource) ?? new Set()).add(claim.ownerId));
    }
  }
  return owners;
}

export function claimantsOf({ metadata }: CloudflareDns, zones: Iterable<ZoneRecords>): string[] {
  const owners = [...zones].flatMap((zone) => {
    const found = searched.get(zone) ?? search(zone);
    searched.set(zone, found);
    return [...(found.get(`CloudflareDNS/${keyOf(metadata)}`) ?? [])];
  });
  return [...new Set(owners)].sort();
}

/** Those in the status count too: an owner's last claim may go before its records of other types do. A fellow is none. */
export function predecessorsOf(
  resource: CloudflareDns,
  { id: ownerId, prefix }: Owner,
  { zones, names }: { zones: ReadonlyMap<string, ZoneRecords>; names: ReadonlyMap<string, string> },
): string[] {
  const members = [...zones]
    .flatMap(([id, zone]) => memberRecordsIn(zone, prefix, names.get(id) ?? ""))
    .flatMap(({ member }) => member ?? []);
  const groups = [
    resource.spec.sharing?.group,
    ...members.filter((member) => member.ownerId === ownerId).map(({ group }) => group),
  ];
  const isFellow = (id: string): boolean =>
    members.some((member) => member.ownerId === id && groups.includes(member.group));
  const owners = new Set([...(ownStatus(resource).predecessors ?? []), ...claimantsOf(resource, zones.values())]);
  return [...owners]
    .filter((id) => id !== ownerId && !isFellow(id))
    .slice(-MAX_PREDECESSORS)
    .sort();
}
