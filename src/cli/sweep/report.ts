// The JSON output of `cfdns sweep`: a zone's records by owner.
import { groupBy } from "../../dns/collections.ts";
import { isAddress } from "../../dns/record-types.ts";
import type { DnsRecord, ZoneRecords } from "../../dns/records.ts";
import { compareTargets } from "../../dns/records.ts";
import { compareText } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import { adoptFromValue, adoptionOf, mayAdopt } from "../../ownership/adoption.ts";
import { describeForeignOwner } from "../../ownership/describe.ts";
import { claimName, readClaim } from "../../ownership/markers.ts";
import type { Foreign, ForeignOwner } from "../../ownership/ownership.ts";
import { ownershipOf } from "../../ownership/ownership.ts";
import { type Affix, NO_AFFIX, registryMarkers } from "../../ownership/registries.ts";
import { type RecordReport, recordReport } from "../preview/names.ts";

export interface SweptRecord extends RecordReport {
  readonly name: string;
  /** Whether its owner also has a claim for it; absent for an owner that makes no claims. */
  readonly claimed?: boolean;
}

export interface HolderReport {
  readonly kind: ForeignOwner["kind"];
  readonly description: string;
  readonly adoptFrom?: string;
  readonly records: readonly SweptRecord[];
  /** The names of its TXT markers that stand for no record of its own. */
  readonly strayClaims: readonly string[];
}

export interface SweepReport {
  readonly zone: string;
  readonly zoneId: string;
  readonly holders: readonly HolderReport[];
}

interface Item extends Pick<Foreign, "record" | "foreignOwner"> {
  /** A record has its claim, or a claim its record. */
  readonly paired: boolean;
}

function identityOf(foreignOwner: ForeignOwner): string {
  return adoptFromValue(foreignOwner) ?? foreignOwner.kind;
}

function itemsAt(zone: ZoneRecords, hostname: string, prefix: string, affix: Affix): Item[] {
  // From the viewpoint of an owner that no marker can name, everything is someone else's.
  const { foreign } = ownershipOf(zone, hostname, {
    owner: { id: "", prefix, claim: "" },
    affix,
    seeksRegistries: true,
  });
  return foreign.map(({ record, foreignOwner }) => ({
    record,
    foreignOwner,
    paired: foreign.some(
      (other) =>
        isAddress(other.record) !== isAddress(record) && identityOf(other.foreignOwner) === identityOf(foreignOwner),
    ),
  }));
}

/** Who wrote a TXT record that no address or CNAME record has led to, if it is a marker at all. */
function loneMarker(zone: ZoneRecords, record: DnsRecord, prefix: string): ForeignOwner | undefined {
  const claim = readClaim(record.content);
  if (claim.kind === "owner") return { kind: "resource", ownerId: claim.ownerId, resource: claim.resource };
  if (record.name.startsWith(claimName(prefix, ""))) return { kind: "unreadable" };
  return registryMarkers(zone, record.name, NO_AFFIX).find((marker) => marker.record === record)?.foreignOwner;
}

function holderReport(foreignOwner: ForeignOwner, items: readonly Item[]): HolderReport {
  const value = adoptFromValue(foreignOwner);
  const isUsable = value !== undefined && mayAdopt(adoptionOf({ [KEYS.adoptFrom]: value }), "", foreignOwner);
  const sorted = items.toSorted(
    (a, b) => compareText(a.record.name, b.record.name) || compareTargets(a.record, b.record),
  );
  return {
    kind: foreignOwner.kind,
    description: describeForeignOwner(foreignOwner),
    adoptFrom: isUsable ? value : undefined,
    records: sorted
      .filter(({ record }) => isAddress(record))
      .map(({ record, paired }) => ({
        name: record.name,
        ...recordReport(record),
        claimed: value === undefined ? undefined : paired,
      })),
    strayClaims: sorted.filter(({ record, paired }) => !isAddress(record) && !paired).map(({ record }) => record.name),
  };
}

export function holdersIn(zone: ZoneRecords, prefix: string, affix: Affix): HolderReport[] {
  const items = new Map<DnsRecord, Item>();
  for (const [hostname, records] of zone) {
    for (const item of records.some(isAddress) ? itemsAt(zone, hostname, prefix, affix) : []) {
      if (!items.get(item.record)?.paired) items.set(item.record, item);
    }
  }
  for (const record of [...zone.values()].flat()) {
    const foreignOwner = record.type === "TXT" && !items.has(record) && loneMarker(zone, record, prefix);
    if (foreignOwner) items.set(record, { record, foreignOwner, paired: false });
  }
  return [...groupBy(items.values(), ({ foreignOwner }) => identityOf(foreignOwner)).values()]
    .flatMap((group) => {
      // Only a claim says which resource an owner is.
      const telling =
        group.find(({ foreignOwner }) => foreignOwner.kind === "resource" && foreignOwner.resource) ?? group[0];
      return telling ? holderReport(telling.foreignOwner, group) : [];
    })
    .sort((a, b) => Number(!a.adoptFrom) - Number(!b.adoptFrom) || compareText(a.description, b.description));
}
