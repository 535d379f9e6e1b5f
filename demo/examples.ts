import { join } from "node:path";
import type { CloudflareModel, Tunnel } from "../test/support/cloudflare/model.ts";

export const EXAMPLES = join(import.meta.dirname, "../examples");

/** Gives the account what the examples leave to their reader: the token and the tunnel. */
export function prepareAccount(model: CloudflareModel): Tunnel {
  model.addToken("replace-with-your-api-token");
  return model.addTunnel("office");
}
