// The JSON output of `cfdns sweep`: a zone's records by holder.
import { groupBy } from "../../dns/collections.ts";
import { compareTargets, type DnsRecord, isData, type ZoneRecords } from "../../dns/records.ts";
import { compareText } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import { adoptFromValue, adoptionOf, mayAdopt } from "../../ownership/adoption.ts";
import { describeHolder } from "../../ownership/describe.ts";
import { type Foreign, type Holder, holdingOf } from "../../ownership/holding.ts";
import { claimName, readClaim } from "../../ownership/markers.ts";
import { type Affix, NO_AFFIX, registryMarkers } from "../../ownership/registries.ts";
import { type RecordReport, recordReport } from "../preview/names.ts";

export interface SweptRecord extends RecordReport {
  readonly name: string;
  /** Whether its holder also has a claim for it; absent for a holder that makes no claims. */
  readonly claimed?: boolean;
}

export interface HolderReport {
  readonly kind: Holder["kind"];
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

interface Item extends Pick<Foreign, "record" | "holder"> {
  /** A record has its claim, or a claim its record. */
  readonly paired: boolean;
}

function identityOf(holder: Holder): string {
  return adoptFromValue(holder) ?? holder.kind;
}

function itemsAt(zone: ZoneRecords, hostname: string, prefix: string, affix: Affix): Item[] {
  // From the viewpoint of an owner that no marker can name, everything is someone else's.
  const { foreign } = holdingOf(zone, hostname, { owner: { id: "", prefix, claim: "" }, affix, seeksRegistries: true });
  return foreign.map(({ record, holder }) => ({
    record,
    holder,
    paired: foreign.some(
      (other) => isData(other.record) !== isData(record) && identityOf(other.holder) === identityOf(holder),
    ),
  }));
}

/** Who wrote a TXT record that no address or CNAME record has led to, if it is a marker at all. */
function loneMarker(zone: ZoneRecords, record: DnsRecord, prefix: string): Holder | undefined {
  const claim = readClaim(record.content);
  if (claim.kind === "owner") return { kind: "resource", ownerId: claim.ownerId, resource: claim.resource };
  if (record.name.startsWith(claimName(prefix, ""))) return { kind: "unreadable" };
  return registryMarkers(zone, record.name, NO_AFFIX).find((marker) => marker.record === record)?.holder;
}

function holderReport(holder: Holder, items: readonly Item[]): HolderReport {
  const value = adoptFromValue(holder);
  const isUsable = value !== undefined && mayAdopt(adoptionOf({ [KEYS.adoptFrom]: value }), "", holder);
  const sorted = items.toSorted(
    (a, b) => compareText(a.record.name, b.record.name) || compareTargets(a.record, b.record),
  );
  return {
    kind: holder.kind,
    description: describeHolder(holder),
    adoptFrom: isUsable ? value : undefined,
    records: sorted
      .filter(({ record }) => isData(record))
      .map(({ record, paired }) => ({
        name: record.name,
        ...recordReport(record),
        claimed: value === undefined ? undefined : paired,
      })),
    strayClaims: sorted.filter(({ record, paired }) => !isData(record) && !paired).map(({ record }) => record.name),
  };
}

export function holdersIn(zone: ZoneRecords, prefix: string, affix: Affix): HolderReport[] {
  const items = new Map<DnsRecord, Item>();
  for (const [hostname, records] of zone) {
    for (const item of records.some(isData) ? itemsAt(zone, hostname, prefix, affix) : []) {
      if (!items.get(item.record)?.paired) items.set(item.record, item);
    }
  }
  for (const record of [...zone.values()].flat()) {
    const holder = record.type === "TXT" && !items.has(record) && loneMarker(zone, record, prefix);
    if (holder) items.set(record, { record, holder, paired: false });
  }
  return [...groupBy(items.values(), ({ holder }) => identityOf(holder)).values()]
    .flatMap((group) => {
      // Only a claim says which resource an owner is.
      const telling = group.find(({ holder }) => holder.kind === "resource" && holder.resource) ?? group[0];
      return telling ? holderReport(telling.holder, group) : [];
    })
    .sort((a, b) => Number(!a.adoptFrom) - Number(!b.adoptFrom) || compareText(a.description, b.description));
}
