// The entries and objects that mention one hostname, and whether each counts for a resource.

import { isDeleted, sourceOf, zoneNames } from "../../api/cloudflare-dns.ts";
import type { ClusterView } from "../../api/kinds.ts";
import { describeSource, isSameSource, plainSource } from "../../api/kinds.ts";
import type { SourceRef } from "../../api/status.ts";
import { normalName, zoneOf } from "../../dns/names.ts";
import { compareText } from "../../dns/text.ts";
import { ALL_SOURCES, isEnabled, objectsOf } from "../../sources/registry.ts";
import type { Endpoint } from "../../sources/source.ts";
import type { Preview } from "../preview/preview.ts";

export interface SourceTrace extends SourceRef {
  /** Which explicit entry. */
  readonly field?: string;
  readonly counts: boolean;
  readonly reasons: readonly string[];
}

type Verdict = Pick<SourceTrace, "counts" | "reasons">;

function notCounted(...reasons: string[]): Verdict {
  return { counts: false, reasons };
}

/** Whether an object's request for the name has a say in it. */
function verdictOn({ hostname, source, hold }: Endpoint, { resource, names }: Preview): Verdict {
  if (zoneOf(hostname, zoneNames(resource)) === undefined) return notCounted(`${hostname} is in no configured zone`);
  if (isDeleted(resource)) return notCounted("the resource is being deleted");
  const desired = names.get(hostname);
  const winner = desired?.source;
  if (!winner) return notCounted(...[(desired?.state === "held" ? desired.hold : hold)?.reason ?? []].flat());
  if (winner.kind === "CloudflareDNS") return notCounted("an explicit entry beats a route");
  if (winner.namespace !== source.namespace)
    return notCounted(`the name belongs to ${describeSource(winner)}, in another namespace`);
  return { counts: true, reasons: hold ? [hold.reason] : [] };
}

function objectTraces(hostname: string, preview: Preview, view: ClusterView): SourceTrace[] {
  const winner = preview.names.get(hostname)?.source;
  return ALL_SOURCES.flatMap(([field, source]) => {
    const reader = isEnabled(preview.resource, field) ? source.open(preview.resource, view) : undefined;
    return objectsOf(source, view).flatMap((object) => {
      const endpoint = reader
        ?.read(object)
        .endpoints.find((each) => each.hostname === hostname && each.caveat !== "hidden");
      if (endpoint) return { ...plainSource(object), ...verdictOn(endpoint, preview) };
      if (!(winner && isSameSource(winner, object)) && !source.mentions(object, hostname, view)) return [];
      const reasons = reader?.whyNot(object, hostname) ?? [`spec.source.${field} is absent or not enabled`];
      return { ...plainSource(object), ...notCounted(...reasons) };
    });
  });
}

export function sourcesOf(hostname: string, preview: Preview, view: ClusterView): SourceTrace[] {
  const { resource, names } = preview;
  const desired = names.get(hostname);
  const verdict = {
    counts: desired !== undefined && zoneOf(hostname, zoneNames(resource)) !== undefined,
    reasons: desired?.state === "held" ? [desired.hold.reason] : [],
  };
  const entries = (resource.spec.source?.explicit ?? []).flatMap((entry, index) =>
    normalName(entry.hostname) === hostname
      ? { ...sourceOf(resource), field: `spec.source.explicit[${index}]`, ...verdict }
      : [],
  );
  const objects = objectTraces(hostname, preview, view);
  return [...entries, ...objects.sort((a, b) => compareText(describeSource(a), describeSource(b)))];
}
