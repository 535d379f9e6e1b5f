// The JSON output of `cfdns sweep`: a zone's records by owner.
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { groupBy } from "../../dns/collections.ts";
import type { SetKey } from "../../dns/record-sets.ts";
import { setKeyOfRecord } from "../../dns/record-sets.ts";
import { isAddress } from "../../dns/record-types.ts";
import type { DnsRecord, ZoneRecords } from "../../dns/records.ts";
import { compareAge, compareTargets } from "../../dns/records.ts";
import { compareText } from "../../dns/text.ts";
import { KEYS } from "../../keys/registry.ts";
import { adoptFromValue, adoptionOf, mayAdopt } from "../../ownership/adoption.ts";
import { describeForeignOwner } from "../../ownership/describe.ts";
import { claimName, isData, readClaim } from "../../ownership/markers.ts";
import type { Member, MemberRecord } from "../../ownership/members.ts";
import type { Foreign, ForeignOwner } from "../../ownership/ownership.ts";
import { ownershipOf } from "../../ownership/ownership.ts";
import { type Affix, readRegistry, registryMarkers } from "../../ownership/registries.ts";
import { type RecordReport, recordReport } from "../preview/names.ts";
import { areFellows, type Liveness, livenessOf } from "./liveness.ts";

export interface SweptRecord extends RecordReport {
  readonly name: string;
  /** Whether its owner also has a claim for it; absent for an owner, or a type, that has no claims. */
  readonly claimed?: boolean;
}

export interface HolderReport {
  readonly kind: ForeignOwner["kind"];
  readonly description: string;
  readonly adoptFrom?: string;
  /** The value for the sweep annotation; absent for a holder that is live, or is taken to be. */
  readonly sweep?: string;
  readonly liveness?: Liveness;
  readonly member?: Pick<Member, "group" | "priority"> & { readonly failAfter?: string };
  /** When its newest record or marker was created. */
  readonly lastCreated: string;
  readonly records: readonly SweptRecord[];
  /** The names of its TXT markers that stand for no record of its own. */
  readonly strayClaims: readonly string[];
  /** For a member: the names of its claims that stand beside a fellow's record, and so are not stray. */
  readonly standbyClaims?: readonly string[];
}

export interface SweepReport {
  readonly zone: string;
  readonly zoneId: string;
  readonly holders: readonly HolderReport[];
  readonly warnings: readonly string[];
}

interface Item extends Foreign {
  /** A record has its claim, or a claim its record. */
  readonly paired: boolean;
}

export interface Holder {
  readonly foreignOwner: ForeignOwner;
  readonly items: readonly Item[];
  readonly newest: DnsRecord;
  readonly member?: Member;
}

function identityOf(foreignOwner: ForeignOwner): string {
  return adoptFromValue(foreignOwner) ?? foreignOwner.kind;
}

function itemsIn(zone: ZoneRecords, setKey: SetKey, prefix: string, affix: Affix): Item[] {
  // From the viewpoint of an owner that no marker can name, everything is someone else's.
  const { foreign } = ownershipOf(zone, setKey, {
    owner: { id: "", prefix, claim: "" },
    affix,
    seeksRegistries: true,
  });
  return foreign.map(({ record, foreignOwner, surface }) => ({
    record,
    surface,
    foreignOwner,
    paired: foreign.some(
      (other) =>
        (other.surface === "record") !== (surface === "record") &&
        identityOf(other.foreignOwner) === identityOf(foreignOwner),
    ),
  }));
}

/** Who wrote a TXT record that no other record has led to, if it is a marker at all. */
function loneMarker(record: DnsRecord, prefix: string): ForeignOwner | undefined {
  const claim = readClaim(record.content);
  if (claim.kind === "owner") return { kind: "resource", ownerId: claim.ownerId, resource: claim.resource };
  if (record.name.startsWith(claimName(prefix, ""))) return { kind: "unreadable" };
  return readRegistry(record.content);
}

/** The names of the claims that belong to the addresses which the holder's fellows publish. */
function servedByFellows(holder: Holder, holders: readonly Holder[], prefix: string): Set<string> {
  const items = holders
    .filter((other) => other !== holder && areFellows(holder, other))
    .flatMap((other) => other.items);
  return new Set(items.filter(({ record }) => isAddress(record)).map(({ record }) => claimName(prefix, record.name)));
}

function holderReport(
  { foreignOwner, items, newest, member }: Holder,
  liveness: Liveness | undefined,
  served: ReadonlySet<string>,
): HolderReport {
  const value = adoptFromValue(foreignOwner);
  const isUsable = value !== undefined && mayAdopt(adoptionOf({ [KEYS.adoptFrom]: value }), "", foreignOwner);
  const sorted = items.toSorted(
    (a, b) => compareText(a.record.name, b.record.name) || compareTargets(a.record, b.record),
  );
  const unpaired = sorted
    .filter(({ surface, paired }) => surface !== "record" && !paired)
    .map(({ record }) => record.name);
  return {
    kind: foreignOwner.kind,
    description: describeForeignOwner(foreignOwner),
    adoptFrom: isUsable ? value : undefined,
    sweep: isUsable && liveness !== "live" && liveness !== "probably-live" ? value : undefined,
    liveness,
    member: member && {
      group: member.group,
      priority: member.priority,
      failAfter: member.failAfterMs === undefined ? undefined : `${member.failAfterMs / 1000}s`,
    },
    lastCreated: newest.createdOn,
    records: sorted
      .filter(({ surface }) => surface === "record")
      .map(({ record, paired }) => ({
        name: record.name,
        ...recordReport(record),
        claimed: value === undefined || !isAddress(record) ? undefined : paired,
      })),
    strayClaims: unpaired.filter((name) => !served.has(name)),
    standbyClaims: member && unpaired.filter((name) => served.has(name)),
  };
}

export function holdersIn(zone: ZoneRecords, members: readonly MemberRecord[], prefix: string, affix: Affix): Holder[] {
  const items = new Map<DnsRecord, Item>();
  for (const [hostname, records] of zone) {
    const isAtClaim = hostname.startsWith(claimName(prefix, ""));
    const data = records.filter((record) => isData(record) && !(isAtClaim && record.type === "TXT"));
    for (const setKey of new Set(data.flatMap((record) => setKeyOfRecord(record) ?? []))) {
      for (const item of itemsIn(zone, setKey, prefix, affix))
        if (!items.get(item.record)?.paired) items.set(item.record, item);
    }
    // The marker of several texts belongs to none of them alone.
    const textMarkers = data.some(({ type }) => type === "TXT") ? registryMarkers(zone, hostname, affix, "TXT") : [];
    for (const { record, foreignOwner } of textMarkers)
      items.set(record, { record, foreignOwner, surface: "registry", paired: true });
  }
  for (const record of [...zone.values()].flat()) {
    const foreignOwner = record.type === "TXT" && !items.has(record) && loneMarker(record, prefix);
    if (foreignOwner) items.set(record, { record, foreignOwner, surface: "claim", paired: false });
  }
  for (const { record, member } of members) {
    items.delete(record);
    if (!member) continue;
    const foreignOwner: ForeignOwner = {
      kind: "resource",
      ownerId: member.ownerId,
      resource: `CloudflareDNS/${member.resource}`,
    };
    items.set(record, { record, foreignOwner, surface: "claim", paired: true });
  }
  return [...groupBy(items.values(), ({ foreignOwner }) => identityOf(foreignOwner)).values()].flatMap((group) => {
    // Only a claim says which resource an owner is.
    const telling =
      group.find(({ foreignOwner }) => foreignOwner.kind === "resource" && foreignOwner.resource) ?? group[0];
    const newest = group
      .map(({ record }) => record)
      .sort(compareAge)
      .at(-1);
    const member = members.find(({ record }) => group.some((item) => item.record === record))?.member;
    return telling && newest ? { foreignOwner: telling.foreignOwner, items: group, newest, member } : [];
  });
}

/** `resources` are the cluster's, if it has answered. */
export function holderReports(
  holders: readonly Holder[],
  prefix: string,
  resources: readonly CloudflareDns[] | undefined,
): HolderReport[] {
  return holders
    .map((holder) =>
      holderReport(holder, livenessOf(holder, holders, resources), servedByFellows(holder, holders, prefix)),
    )
    .sort((a, b) => Number(!a.adoptFrom) - Number(!b.adoptFrom) || compareText(a.description, b.description));
}
