// The JSON output of `cfdns explain`, from which its text is made too.

import { zoneNames } from "../../api/cloudflare-dns.ts";
import { type ClusterView, describeSource, isSameSource, isSourceObject, objectOf } from "../../api/kinds.ts";
import type { ObjectName } from "../../api/metadata.ts";
import { isWithin, zoneOf } from "../../dns/names.ts";
import { hostnameOf, setKeyOf } from "../../dns/record-sets.ts";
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
  /** Where each setting comes from: of the name's addresses, or else of its only record set. */
  readonly origins?: Readonly<Record<"target" | "proxied" | "ttl", string> & { tags?: string }>;
  /** Absent when the zone was not read. */
  readonly published?: readonly PublishedRecord[];
  /** One for each record set at the name, in each zone that concerns it. */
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
  const decided = [...live.plan.decisions.setKeys].filter((setKey) => hostnameOf(setKey) === hostname);
  const holders = new Map<DnsRecord, string | undefined>();
  for (const { apex, zone } of zones) {
    for (const setKey of new Set([setKeyOf(hostname), ...decided.sort()])) {
      const { records, claims, foreign } = ownershipOf(zone, setKey, { ...live.rules, seeksRegistries: true });
      for (const record of [...records, ...claims]) holders.set(record, undefined);
      for (const { record, foreignOwner } of foreign.concat(delegationOver(zone, setKey, apex) ?? []))
        holders.set(record, describeForeignOwner(foreignOwner));
    }
  }
  return [...holders].map(([record, holder]) => shown(record, holder));
}

function stepForUnwanted(hostname: string, { resource, sets }: Preview, sources: readonly SourceTrace[]): string {
  if (zoneOf(hostname, zoneNames(resource)) === undefined) return "To publish it, add its zone to spec.zones.";
  if (sources.length > 0) return "Nothing that mentions it counts. To publish it, fix a reason above.";
  const wildcard = [...sets.keys()]
    .map(hostnameOf)
    .find((name) => intersect(hostname, { hostname: name }) === hostname);
  const step =
    "Nothing asks for it. To publish it, add it to an object's hostnames, or to spec.source.explicit or spec.source.records.";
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
      return "A running controller deletes it. To keep it, have an object or an entry that counts ask for it.";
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
  const sets = [...preview.sets.values()].filter((set) => set.hostname === hostname);
  const desired = preview.sets.get(setKeyOf(hostname)) ?? (sets.length === 1 ? sets[0] : undefined);
  const sources = sourcesOf(hostname, preview, view);
  const names = namesOf(preview).filter((name) => name.hostname === hostname);
  const pressing = names.find(({ outcome }) => outcome !== "unchanged") ?? names[0];
  const isAboutItsSources = ({ about, reason }: Warning): boolean =>
    ["AnnotationIgnored", "SettingIgnored"].includes(reason) &&
    (!isSourceObject(objectOf(view, about)) || sources.some((source) => isSameSource(source, about)));
  const advice = [...preview.desired.warnings()]
    .filter(isAboutItsSources)
    .concat(sets.flatMap((set) => set.warnings ?? []).filter(({ reason }) => reason !== "HostnameTaken"))
    .map(({ about, message }) => `${describeSource(about)}: ${message}`);
  return {
    namespace: resource.metadata.namespace,
    name: resource.metadata.name,
    zone: zoneOf(hostname, zoneNames(resource)),
    owner: live?.owner,
    sources,
    origins:
      desired?.state === "present"
        ? {
            target: desired.targets.origin,
            proxied: desired.proxied.origin,
            ttl: desired.ttl.origin,
            ...(desired.tags && { tags: desired.tags.origin }),
          }
        : undefined,
    published: recordsAt(hostname, preview),
    names,
    next: pressing ? stepFor(pressing, preview) : stepForUnwanted(hostname, preview, sources),
    warnings: [...new Set(warnings.concat(advice))],
    errors,
  };
}
