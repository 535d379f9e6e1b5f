// The JSON output of `cfdns explain`, from which its text is made too.

import { zoneNames } from "../../api/cloudflare-dns.ts";
import { type ClusterView, describeSource, isSameSource, isSourceObject, objectOf } from "../../api/kinds.ts";
import type { ObjectName } from "../../api/metadata.ts";
import { isWithin, zoneOf } from "../../dns/names.ts";
import type { DnsRecord } from "../../dns/records.ts";
import { describeForeignOwner } from "../../ownership/describe.ts";
import { delegationOver, ownershipOf } from "../../ownership/ownership.ts";
import { intersect } from "../../sources/routes/attachment.ts";
import type { Warning } from "../../sources/source.ts";
import type { OwnerInfo } from "../preview/inputs.ts";
import { approvalOf, type NameReport, namesOf, type RecordReport, recordReport } from "../preview/names.ts";
import type { Preview } from "../preview/preview.ts";
import type { SourceTrace } from "./sources.ts";
import { sourcesOf } from "./sources.ts";

export interface PublishedRecord extends RecordReport {
  readonly name: string;
  readonly ours: boolean;
  readonly holder: string;
}

export interface Trace extends ObjectName {
  readonly zone?: string;
  readonly owner?: OwnerInfo;
  readonly sources: readonly SourceTrace[];
  /** Where each setting of the wanted records comes from. */
  readonly origins?: Readonly<Record<"target" | "proxied" | "ttl", string>>;
  /** Absent when the zone was not read. */
  readonly published?: readonly PublishedRecord[];
  /** One for each zone that concerns the name. */
  readonly names: readonly NameReport[];
  readonly next: string;
  readonly warnings: readonly string[];
  readonly errors: readonly string[];
}

export interface Explanation {
  readonly hostname: string;
  readonly resources: readonly Trace[];
  readonly warnings: readonly string[];
}

function recordsAt(hostname: string, { live }: Preview): PublishedRecord[] | undefined {
  if (!live) return undefined;
  const { readers, failures } = live.zones;
  const zones = readers.flatMap(({ zone, records }) =>
    records && isWithin(hostname, zone.name) ? { apex: zone.name, zone: records } : [],
  );
  if (zones.length === 0 || [...failures.keys()].some((zone) => isWithin(hostname, zone))) return undefined;
  const shown = (record: DnsRecord, holder?: string): PublishedRecord => ({
    name: record.name,
    ...recordReport(record),
    ours: holder === undefined,
    holder: holder ?? "this resource",
  });
  return zones.flatMap(({ apex, zone }) => {
    const { records, claims, foreign } = ownershipOf(zone, hostname, { ...live.rules, seeksRegistries: true });
    return [
      ...[...records, ...claims].map((record) => shown(record)),
      ...foreign
        .concat(delegationOver(zone, hostname, apex) ?? [])
        .map(({ record, foreignOwner }) => shown(record, describeForeignOwner(foreignOwner))),
    ];
  });
}

function stepForUnwanted(hostname: string, { resource, names }: Preview, sources: readonly SourceTrace[]): string {
  if (zoneOf(hostname, zoneNames(resource)) === undefined) return "To publish it, add its zone to spec.zones.";
  if (sources.length > 0) return "Nothing that mentions it counts. To publish it, fix a reason above.";
  const wildcard = [...names.keys()].find((name) => intersect(hostname, { hostname: name }) === hostname);
  const step = "Nothing asks for it. To publish it, add it to a route's hostnames or to spec.source.explicit.";
  return wildcard ? `${step} The wildcard ${wildcard} may answer for it: explain that name.` : step;
}

function stepFor({ outcome, reason, waitsFor }: NameReport, preview: Preview): string {
  if (waitsFor === "approval") return approvalOf(preview)?.message ?? "";
  if (waitsFor === "resume") return "Set spec.suspend to false.";
  switch (outcome) {
    case "create":
    case "update":
      return "A running controller makes this change. If it does not, look at the resource's conditions.";
    case "delete":
      return "A running controller deletes it. To keep it, have a route or an entry that counts ask for it.";
    case "unchanged":
      return "Nothing: Cloudflare has what is wanted.";
    case "conflict":
      return `Free the name: ${reason}.`;
    case "failed":
      return `Fix this: ${reason}.`;
    case "held":
      return `It stays as it is until this changes: ${reason}.`;
    case "skipped":
      return "Change spec.policy or spec.cleanupPolicy, or make the change by hand.";
    case "retained":
      return "Nothing. If the record should go, delete it and its claim by hand.";
    case "unknown":
    case "wanted":
      return preview.errors.length > 0
        ? "Fix the errors, so that it can be compared with Cloudflare."
        : "Run this without --offline to compare it with Cloudflare.";
  }
}

export function traceOf(hostname: string, preview: Preview, view: ClusterView): Trace {
  const { resource, live, warnings, errors } = preview;
  const desired = preview.names.get(hostname);
  const sources = sourcesOf(hostname, preview, view);
  const names = namesOf(preview).filter((name) => name.hostname === hostname);
  const pressing = names.find(({ outcome }) => outcome !== "unchanged") ?? names[0];
  const isAboutItsSources = ({ about, reason }: Warning): boolean =>
    reason === "AnnotationIgnored" &&
    (!isSourceObject(objectOf(view, about)) || sources.some((source) => isSameSource(source, about)));
  const advice = [...preview.desired.warnings()]
    .filter(isAboutItsSources)
    .concat(desired?.warnings?.filter(({ reason }) => reason !== "HostnameTaken") ?? [])
    .map(({ about, message }) => `${describeSource(about)}: ${message}`);
  return {
    namespace: resource.metadata.namespace,
    name: resource.metadata.name,
    zone: zoneOf(hostname, zoneNames(resource)),
    owner: live?.owner,
    sources,
    origins:
      desired?.state === "present"
        ? { target: desired.targets.origin, proxied: desired.proxied.origin, ttl: desired.ttl.origin }
        : undefined,
    published: recordsAt(hostname, preview),
    names,
    next: pressing ? stepFor(pressing, preview) : stepForUnwanted(hostname, preview, sources),
    warnings: [...new Set(warnings.concat(advice))],
    errors,
  };
}
