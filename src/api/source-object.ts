import { KEYS } from "../keys/registry.ts";
import type { Kind } from "./kinds.ts";
import type { Metadata, ObjectName, StringMap } from "./metadata.ts";

/** What is kept of any object that can ask for names. */
export interface SourceObject<K extends Kind = Kind> extends ObjectName {
  readonly kind: K;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly createdAt: string;
  readonly labels: StringMap | undefined;
  readonly annotations: StringMap | undefined;
  /** Why its spec or status cannot be read. It is kept all the same, or it would seem deleted. */
  readonly malformed?: string;
}

export function sourceObjectOf<K extends Kind>(kind: K, metadata: Metadata): SourceObject<K> {
  const { namespace, name, uid, resourceVersion, creationTimestamp: createdAt, labels, annotations } = metadata;
  const { [KEYS.kubectlLastApplied]: _manifest, ...kept } = annotations ?? {};
  return { kind, namespace, name, uid, resourceVersion, createdAt, labels, annotations: annotations && kept };
}
