import { readFiles } from "../../manifests/files.ts";
import { addresslessGateways, missingParents } from "../../manifests/gaps.ts";
import { viewOf } from "../../manifests/view.ts";
import { routeScope } from "../../sources/scope.ts";
import { environmentToken, TOKEN_VARIABLE } from "../cloudflare.ts";
import { statedAccount, type World, type WorldOptions } from "./world.ts";

export async function manifestWorld(paths: readonly string[], options: WorldOptions): Promise<World> {
  const { namespace = "default", owner, offline } = options;
  const view = viewOf(await readFiles(paths), namespace);
  if (view.CloudflareDNS.size === 0)
    throw new Error("the manifests hold no CloudflareDNS; add its file with another -f");
  const token = offline ? "" : environmentToken();
  if (token === undefined) {
    throw new Error(`no token: set ${TOKEN_VARIABLE}, or pass --offline to leave Cloudflare out`);
  }
  return {
    place: "the manifests",
    view,
    namespace,
    misfits: [],
    warnings: [...view.CloudflareDNS.values()].some(routeScope) ? missingParents(view) : [],
    gaps: (resource) => (offline ? [] : addresslessGateways(resource, view)),
    owner: async () => (owner ? { origin: "flag", id: owner } : undefined),
    tokens: async (resource) => [{ token, accountRef: statedAccount(resource, view) }],
  };
}
