export const RESERVED_DOMAINS: readonly string[] = ["cfgate.io", "kubernetes.io", "k8s.io"];

/** Whether a key's prefix is a reserved domain or a subdomain of one. */
export function isReservedKey(key: string): boolean {
  const slash = key.indexOf("/");
  if (slash < 0) return false;
  // The API server accepts annotation keys in any case.
  const prefix = key.slice(0, slash).toLowerCase();
  return RESERVED_DOMAINS.some((domain) => prefix === domain || prefix.endsWith(`.${domain}`));
}
