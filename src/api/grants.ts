import type { ObjectName } from "../api/metadata.ts";
import type { ClusterLookup } from "./kinds.ts";

export interface Referrer {
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
}

export interface Referent extends Referrer, ObjectName {}

/** A reference inside one namespace is always allowed; across namespaces it needs a ReferenceGrant at its target. */
export function mayRefer(view: ClusterLookup, from: Referrer, to: Referent): boolean {
  if (from.namespace === to.namespace) return true;
  return [...view.ReferenceGrant.values()].some(
    (grant) =>
      grant.namespace === to.namespace &&
      grant.from.some((f) => f.group === from.group && f.kind === from.kind && f.namespace === from.namespace) &&
      grant.to.some((t) => t.group === to.group && t.kind === to.kind && (!t.name || t.name === to.name)),
  );
}

export function describeMissingGrant(from: Referrer, to: Referent): string {
  return `no ReferenceGrant in namespace ${to.namespace} allows ${from.kind} (group ${from.group}) from namespace ${from.namespace} to use ${to.kind} ${to.name}`;
}
