// Which Events a pass calls for.
import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { describeSource } from "../api/kinds.ts";
import type { Cause } from "../api/reasons.ts";
import type { SourceRef } from "../api/status.ts";
import { groupBy } from "../dns/collections.ts";
import { firstFew } from "../dns/text.ts";
import type { ChangeKind } from "../plan/change.ts";
import { annotationErrors } from "../plan/rules.ts";
import { sourceOf } from "../sources/scope.ts";
import { ranked } from "./conditions.ts";
import { type Findings, inactiveZoneRemarks } from "./findings.ts";

const MAX_ON_RESOURCE = 20;
const MAX_ON_ROUTES = 400;
/** Their names are announced one by one, or they are no fault. */
const QUIET_REASONS = new Set([
  "OwnershipConflict",
  "RecordsFailed",
  "RecordsPending",
  "Suspended",
  "Settling",
  "InvalidDeletionPolicy",
]);

export interface Notice {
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
export function causeWarnings(resource: CloudflareDns, causes: readonly Cause[]): Notice[] {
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

/** Everything that is wrong at present. A route's author may not see the resource, so both are told. */
export function standingWarnings(resource: CloudflareDns, { causes, entries, survey }: Findings): Notice[] {
  const self = sourceOf(resource);
  const failures = entries.filter(({ record }) => record.status === "Failed").slice(0, MAX_ON_ROUTES);
  const told = new Set(failures.map(({ record: { source, error } }) => `${describeSource(source ?? self)} ${error}`));
  const notices: Notice[] = [
    ...inactiveZoneRemarks(survey).map((message) => ({ about: self, reason: "ZoneNotActive", message })),
    ...failures.map(({ record, cause }) => ({
      about: record.source ?? self,
      reason: cause === "OwnershipConflict" ? cause : "RecordFailed",
      message: `${record.hostname}: ${record.error}`,
    })),
    // Advice on deep names can be about every route, so it goes last.
    ...survey.wanted.warnings
      .slice(0, MAX_ON_ROUTES)
      .filter(({ about, message }) => !told.has(`${describeSource(about)} ${message}`)),
  ];
  const isRoute = ({ about }: Notice): boolean => about.kind !== self.kind;
  const onResource = notices.slice(0, MAX_ON_RESOURCE).map((notice) => ({
    ...notice,
    about: self,
    message: isRoute(notice) ? `${describeSource(notice.about)}: ${notice.message}` : notice.message,
  }));
  return [...causeWarnings(resource, causes), ...onResource, ...notices.filter(isRoute).slice(0, MAX_ON_ROUTES)];
}

/** One notice for the resource and one for each route, however many names changed. */
export function news(resource: CloudflareDns, { applied, survey }: Findings): Notice[] {
  const self = sourceOf(resource);
  const sourceFor = (hostname: string): SourceRef =>
    survey.wanted.names.get(hostname)?.source ?? survey.basis.sources.get(hostname) ?? self;
  return [...groupBy(applied, ({ kind }) => NEWS[kind])].flatMap(([reason, changes]) => {
    if (!reason) return [];
    const hostnames = changes.map(({ hostname }) => hostname).sort();
    const notice = (about: SourceRef, names: readonly string[]): Notice => ({
      about,
      reason,
      message: `${reason} ${firstFew(names, 10)}`,
    });
    const byRoute = groupBy(hostnames.slice(0, MAX_ON_ROUTES), (hostname) => describeSource(sourceFor(hostname)));
    byRoute.delete(describeSource(self));
    return [notice(self, hostnames), ...[...byRoute.values()].map((names) => notice(sourceFor(names[0] ?? ""), names))];
  });
}
