import type { CloudflareDns } from "../api/cloudflare-dns.ts";
import { keyOf } from "../api/metadata.ts";
import { DEFAULT_PREFIX } from "../api/spec.ts";
import type { Status } from "../api/status.ts";
import { normalName } from "../dns/names.ts";
import { type Parsed, quote } from "../dns/text.ts";
import { formatClaim } from "./markers.ts";

export interface Owner {
  readonly id: string;
  readonly prefix: string;
  /** `namespace/name`. */
  readonly resource: string;
  /** The content of this owner's claims. */
  readonly claim: string;
  readonly writesClaims: boolean;
}

/** The saved status, unless it was copied from another resource, whose records it describes. */
export function ownStatus({ metadata, status = {} }: CloudflareDns): Status {
  return !status.ownerId || status.ownerId.endsWith(`/${metadata.uid}`) ? status : {};
}

export function prefixOf(resource: CloudflareDns): Parsed<string> {
  const saved = ownStatus(resource).ownershipPrefix;
  if (saved) return { value: saved };
  const stated = resource.spec.ownership?.txtRecord?.prefix?.trim() || DEFAULT_PREFIX;
  const prefix = normalName(stated);
  if (/^[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*$/.test(prefix)) return { value: prefix };
  return {
    error: `spec.ownership.txtRecord.prefix ${quote(stated)} must be DNS labels of letters, digits, hyphens and underscores; it cannot be changed, so delete and recreate the resource`,
  };
}

export function ownerIdOf(resource: CloudflareDns, installationUid: string): string {
  return ownStatus(resource).ownerId || `${installationUid}/${resource.metadata.uid}`;
}

/** The one of these resources that writes as `ownerId`, or would under some installation. */
export function resourceOwning(ownerId: string, resources: Iterable<CloudflareDns>): CloudflareDns | undefined {
  return [...resources].find(({ metadata: { uid } }) => uid !== "" && ownerId.endsWith(`/${uid}`));
}

export function ownerOf({ metadata, spec }: CloudflareDns, id: string, prefix: string): Owner {
  return {
    id,
    prefix,
    resource: keyOf(metadata),
    claim: formatClaim(id, metadata.namespace, metadata.name),
    writesClaims: spec.ownership?.txtRecord?.enabled !== false,
  };
}
