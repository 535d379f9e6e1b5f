import type { KubeClient, RequestOptions } from "./client.ts";
import { KubeError } from "./client.ts";

export type LeaderWrite = (
  method: "POST" | "PATCH" | "DELETE",
  path: string,
  options: RequestOptions,
) => Promise<unknown>;

/** `mayWrite` is asked before every try, so that a leader which has lost its Lease changes nothing. */
export function leaderWrite(client: KubeClient, mayWrite: () => boolean): LeaderWrite {
  const requireLead = (): void => {
    if (!mayWrite()) throw new KubeError(0, "this replica is not the leader");
  };
  return async (method, path, options) => {
    requireLead();
    return client.request(method, path, { ...options, beforeSend: requireLead });
  };
}
