import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { valueAt } from "../api/metadata.ts";
import { KEYS } from "../keys/registry.ts";
import { type Adoption, adoptionOf, adoptsFromExternalDns } from "../ownership/adoption.ts";
import type { Viewpoint } from "../ownership/holding.ts";
import type { Owner } from "../ownership/owner.ts";

/** What a resource may do, and as whom. A ban is the setting that forbids the action. */
export interface Rules extends Viewpoint {
  readonly owner: Owner;
  readonly adoption: Adoption;
  readonly updateBan?: string;
  readonly deleteBan?: string;
}

export function syncRules({ metadata, spec }: CloudflareDns, owner: Owner): Rules {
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
  };
}

export function cleanupRules(owner: Owner): Rules {
  const adoption = adoptionOf(undefined);
  return { owner, adoption, affix: adoption.affix, seeksRegistries: false };
}

export function retainsOnDeletion({ spec }: CloudflareDns): boolean {
  return spec.policy !== "sync" || spec.cleanupPolicy?.deleteOnResourceRemoval === false;
}

export function isOrphaned({ metadata }: CloudflareDns): boolean {
  return valueAt(metadata.annotations, KEYS.deletionPolicy)?.trim().toLowerCase() === "orphan";
}
