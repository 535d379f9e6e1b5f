// The two markers: a data record's comment, and the claim, a TXT record beside it.

/** What a piece of text says about ownership. */
export type Marker =
  | { readonly kind: "none" }
  | { readonly kind: "malformed" }
  | { readonly kind: "owner"; readonly ownerId: string; readonly operationId?: string; readonly resource?: string };

/** Every well-formed marker contains this. */
export const MARKER_TEXT = "cfgate/owner=";

const NONE: Marker = { kind: "none" };
const MALFORMED: Marker = { kind: "malformed" };
const COMMENT = /^(?:heritage=cfgate,)?cfgate\/owner=([\w./-]+)(?:,op=([\w-]{10}))?$/;
const CLAIM = /^heritage=cfgate,cfgate\/owner=([\w./-]+)(?:,cfgate\/resource=([\w./-]+))?$/;
const CLAIM_COMMENT = /^source=(\w+)\/([a-z0-9-]+),op=([\w-]{10})$/;
const LOOKS_LIKE_A_MARKER = /cfgate\/owner|heritage=cfgate/i;

export function formatComment(ownerId: string, operationId: string): string {
  return `cfgate/owner=${ownerId},op=${operationId}`;
}

export function formatClaim(ownerId: string, namespace: string, name: string): string {
  return `"heritage=cfgate,cfgate/owner=${ownerId},cfgate/resource=CloudflareDNS/${namespace}/${name}"`;
}

/** The kind and namespace of what a name is published for. */
export interface ClaimSource {
  readonly kind: string;
  readonly namespace: string;
}

/** At most 98 characters, so it fits the Free plan's limit. */
export function formatClaimComment({ kind, namespace }: ClaimSource, operationId: string): string {
  return `source=${kind}/${namespace},op=${operationId}`;
}

/** Undefined for a claim with no comment, or with a person's. */
export function readClaimComment(comment: string): (ClaimSource & { readonly operationId: string }) | undefined {
  const [, kind, namespace, operationId] = CLAIM_COMMENT.exec(comment) ?? [];
  return kind && namespace && operationId ? { kind, namespace, operationId } : undefined;
}

export function claimName(prefix: string, hostname: string): string {
  return `${prefix}.${hostname}`;
}

/** A TXT record's text, whether it is stored quoted, bare or split into several strings. */
export function txtText(content: string): string {
  const text = content.trim();
  return /^"[^"]*"(?:\s*"[^"]*")*$/.test(text) ? text.slice(1, -1).replace(/"\s*"/g, "") : text;
}

export function readComment(comment: string): Marker {
  const [, ownerId, operationId] = COMMENT.exec(comment) ?? [];
  if (ownerId !== undefined) return { kind: "owner", ownerId, operationId };
  return LOOKS_LIKE_A_MARKER.test(comment) ? MALFORMED : NONE;
}

export function readClaim(content: string): Marker {
  const [, ownerId, resource] = CLAIM.exec(txtText(content)) ?? [];
  if (ownerId !== undefined) return { kind: "owner", ownerId, resource };
  return LOOKS_LIKE_A_MARKER.test(content) ? MALFORMED : NONE;
}

/** The owner IDs in a comment that may be malformed. */
export function ownersMentioned(comment: string): string[] {
  return [...comment.matchAll(/cfgate\/owner=([\w./-]*)/gi)].map(([, ownerId = ""]) => ownerId);
}
