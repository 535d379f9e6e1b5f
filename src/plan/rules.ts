import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { keyMeantBy } from "../api/ignored-annotations.ts";
import { valueAt } from "../api/metadata.ts";
import { isReportCut } from "../api/status.ts";
import { commaList, type Parsed, parseEach, quote } from "../dns/text.ts";
import { KEYS } from "../keys/registry.ts";
import { type Adoption, adoptionOf, adoptsFromExternalDns } from "../ownership/adoption.ts";
import type { Viewpoint } from "../ownership/holding.ts";
import { type Owner, ownStatus } from "../ownership/owner.ts";

/** What a resource may do, and as whom. A ban is the setting that forbids the action. */
export interface Rules extends Viewpoint {
  readonly owner: Owner;
  readonly adoption: Adoption;
  readonly updateBan?: string;
  readonly deleteBan?: string;
  /** The status is too short to name the source of every record. */
  readonly isReportCut?: boolean;
}

export function syncRules(resource: CloudflareDns, owner: Owner): Rules {
  const { metadata, spec } = resource;
  const adoption = adoptionOf(metadata.annotations);
  const byPolicy = `policy ${spec.policy}`;
  const byCleanup = spec.cleanupPolicy?.deleteOnRouteRemoval === false ? "deleteOnRouteRemoval: false" : undefined;
  return {
    owner,
    adoption,
    affix: adoption.affix,
    seeksRegistries: adoptsFromExternalDns(adoption),
    updateBan: spec.policy === "create-only" ? byPolicy : undefined,
    deleteBan: spec.policy === "sync" ? byCleanup : byPolicy,
    isReportCut: isReportCut(ownStatus(resource)),
  };
}

export function cleanupRules(owner: Owner): Rules {
  const adoption = adoptionOf(undefined);
  return { owner, adoption, affix: adoption.affix, seeksRegistries: false };
}

export function retainsOnDeletion({ spec }: CloudflareDns): boolean {
  return spec.policy !== "sync" || spec.cleanupPolicy?.deleteOnResourceRemoval === false;
}

/** A mistyped value or key is an error, since either may stand for `orphan`. */
export function deletionPolicyOf({ metadata: { annotations, labels } }: CloudflareDns): Parsed<"delete" | "orphan"> {
  const text = valueAt(annotations, KEYS.deletionPolicy);
  const value = text?.trim().toLowerCase();
  if (value === "delete" || value === "orphan") return { value };
  const [typo] =
    Object.entries({ ...labels, ...annotations }).find(
      ([key, stated]) =>
        keyMeantBy(key)?.key === KEYS.deletionPolicy ||
        (/^(?:cf[^/]*\/)?[^/]*$/i.test(key) && /^orphan$/i.test(stated.trim())),
    ) ?? [];
  if (typo === undefined) return { value: "delete" };
  const fault =
    text === undefined
      ? `the label or annotation ${quote(typo)} may be meant as the annotation ${KEYS.deletionPolicy}`
      : `annotation ${KEYS.deletionPolicy}: ${quote(text)} is neither orphan nor delete`;
  return { error: `${fault}; until that is corrected, deleting the resource removes neither it nor its records` };
}

export function isOrphaned(resource: CloudflareDns): boolean {
  return deletionPolicyOf(resource).value === "orphan";
}

export function forgottenZones({ metadata }: CloudflareDns): Parsed<string[]> {
  return parseEach<string>(commaList(valueAt(metadata.annotations, KEYS.forgetZone)), (item) =>
    /^[\da-f]{32}$/i.test(item)
      ? { value: item.toLowerCase() }
      : { error: `annotation ${KEYS.forgetZone}: ${quote(item)} is not a zone's ID; copy one from status.zones` },
  );
}

/** The mistakes in the resource's own annotations. */
export function annotationErrors(resource: CloudflareDns): string[] {
  const errors = [deletionPolicyOf(resource).error ?? [], forgottenZones(resource).error ?? []].flat();
  return errors.concat(adoptionOf(resource.metadata.annotations).errors);
}
