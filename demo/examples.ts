import { join } from "node:path";
import type { CloudflareModel, Tunnel } from "../test/support/cloudflare/model.ts";
import { Manifests } from "../test/support/manifests.ts";
import type { Scenario } from "../test/support/scenario.ts";

export const EXAMPLES = join(import.meta.dirname, "../examples");
/** As in examples/secret.yaml. */
export const EXAMPLE_TOKEN = "replace-with-your-api-token";

/** Gives the account what the examples leave to their reader: the token and the tunnel. */
export function prepareAccount(model: CloudflareModel): Tunnel {
  model.addToken(EXAMPLE_TOKEN);
  return model.addTunnel("office");
}

/** Stands in for the controllers that would give the examples' Ingress and Service a load balancer. */
export async function assignAddresses(s: Scenario, namespace: string): Promise<void> {
  const make = new Manifests(namespace);
  await s.setAddresses(make.ingress("store"), "203.0.113.30");
  await s.setAddresses(make.service("mqtt"), "203.0.113.31");
}
