// Which Events a pass calls for.

import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { sourceOf } from "../../api/cloudflare-dns.ts";
import { describeSource } from "../../api/kinds.ts";
import type { Cause } from "../../api/reasons.ts";
import type { SourceRef } from "../../api/status.ts";
import { groupBy, take } from "../../dns/collections.ts";
import { firstFew } from "../../dns/text.ts";
import type { Change, ChangeKind } from "../../plan/change.ts";
import { annotationErrors } from "../../plan/rules.ts";
import type { Warning } from "../../sources/source.ts";
import { ranked } from "../status/conditions.ts";
import type { Report } from "../status/report.ts";

const MAX_ON_RESOURCE = 20;
const MAX_ON_OBJECTS = 400;
/** Their names are announced one by one, or they are no fault. */
const QUIET_REASONS = new Set([
  "OwnershipConflict",
  "RecordsFailed",
  "RecordsPending",
  "Suspended",
  "Settling",
  "InvalidDeletionPolicy",
]);

export interface EventDraft {
  readonly about: SourceRef;
  readonly reason: string;
  readonly message: string;
}

const NEWS: Record<ChangeKind, "Published" | "Withdrawn" | undefined> = {
  publish: "Published",
  adopt: "Published",
  withdraw: "Withdrawn",
  yield: "Withdrawn",
  update: undefined,
  "restore-claim": undefined,
};

/** What is wrong with the resource as a whole, which is known even when a pass stops early. */
export function causeWarnings(resource: CloudflareDns, causes: readonly Cause[]): EventDraft[] {
  const mistakes = annotationErrors(resource)
    .slice(0, MAX_ON_RESOURCE)
    .map((message) => ({ reason: "InvalidValue", message }));
  return [...ranked(causes).filter(({ reason }) => !QUIET_REASONS.has(reason)), ...mistakes].map(
    ({ reason, message }) => ({
      about: sourceOf(resource),
      reason,
      message,
    }),
  );
}

export function saveWarning(resource: CloudflareDns, cause: string): EventDraft {
  const message = `the resource cannot be saved, so its status is out of date and nothing is written to Cloudflare: ${cause}`;
  return { about: sourceOf(resource), reason: "SaveFailed", message };
}

/** Everything that is wrong at present. A route's author may not see the resource, so both are told. */
export function currentWarnings(
  resource: CloudflareDns,
  { causes, entries, inactiveZones }: Pick<Report, "causes" | "entries" | "inactiveZones">,
  advice: Iterable<Warning>,
): EventDraft[] {
  const self = sourceOf(resource);
  const failures = entries.filter(({ record }) => record.status === "Failed").slice(0, MAX_ON_OBJECTS);
  const told = new Set(failures.map(({ record: { source, error } }) => `${describeSource(source ?? self)} ${error}`));
  const drafts: EventDraft[] = [
    ...inactiveZones.map((message) => ({ about: self, reason: "ZoneNotActive", message })),
    ...failures.map(({ record, cause }) => ({
      about: record.source ?? self,
      reason: cause === "OwnershipConflict" ? cause : "RecordFailed",
      message: `${record.hostname}: ${record.error}`,
    })),
    // Advice on deep names can be about every route, so it goes last.
    ...take(advice, MAX_ON_OBJECTS).filter(({ about, message }) => !told.has(`${describeSource(about)} ${message}`)),
  ];
  const isOnObject = ({ about }: EventDraft): boolean => about.kind !== self.kind;
  const onResource = drafts.slice(0, MAX_ON_RESOURCE).map((draft) => ({
    ...draft,
    about: self,
    message: isOnObject(draft) ? `${describeSource(draft.about)}: ${draft.message}` : draft.message,
  }));
  return [...causeWarnings(resource, causes), ...onResource, ...drafts.filter(isOnObject).slice(0, MAX_ON_OBJECTS)];
}

/** One Event for the resource and one for each route, however many names changed. */
export function news(resource: CloudflareDns, applied: readonly Change[]): EventDraft[] {
  const self = sourceOf(resource);
  const sources = new Map(applied.map(({ hostname, source }) => [hostname, source]));
  const sourceFor = (hostname: string): SourceRef => sources.get(hostname) ?? self;
  return [...groupBy(applied, ({ kind }) => NEWS[kind])].flatMap(([reason, changes]) => {
    if (!reason) return [];
    const hostnames = changes.map(({ hostname }) => hostname).sort();
    const draft = (about: SourceRef, names: readonly string[]): EventDraft => ({
      about,
      reason,
      message: `${reason} ${firstFew(names, 10)}`,
    });
    const bySource = groupBy(hostnames.slice(0, MAX_ON_OBJECTS), (hostname) => describeSource(sourceFor(hostname)));
    bySource.delete(describeSource(self));
    return [draft(self, hostnames), ...[...bySource.values()].map((names) => draft(sourceFor(names[0] ?? ""), names))];
  });
}
