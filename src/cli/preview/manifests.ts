import { getHeapStatistics } from "node:v8";
import { readFiles } from "../../manifests/files.ts";
import { addresslessGateways, impossibleZones, missingParents } from "../../manifests/gaps.ts";
import { describeSkipped, hiddenRoutes } from "../../manifests/skipped.ts";
import { manifestsOf } from "../../manifests/view.ts";
import { routeScope } from "../../sources/scope.ts";
import { environmentToken, TOKEN_VARIABLE } from "../cloudflare.ts";
import { statedAccount, type World, type WorldOptions } from "./world.ts";

export async function manifestWorld(paths: readonly string[], options: WorldOptions): Promise<World> {
  const { namespace = "default", owner, offline, exclude = [] } = options;
  const { view, skipped } = manifestsOf(
    await readFiles(paths, exclude),
    namespace,
    getHeapStatistics().heap_size_limit,
  );
  if (view.CloudflareDNS.size === 0) {
    const notes = skipped ? describeSkipped(skipped).map((phrase) => `; skipped ${phrase}`) : [];
    throw new Error(`the manifests hold no CloudflareDNS; add its file with another -f${notes.join("")}`);
  }
  const token = offline ? "" : environmentToken();
  if (token === undefined) {
    throw new Error(`no token: set ${TOKEN_VARIABLE}, or pass --offline to leave Cloudflare out`);
  }
  const readsRoutes = [...view.CloudflareDNS.values()].some(routeScope);
  return {
    place: "the manifests",
    view,
    skipped,
    namespace,
    misfits: [],
    warnings: readsRoutes ? [...(skipped ? hiddenRoutes(skipped) : []), ...missingParents(view)] : [],
    gaps: (resource) => (offline ? impossibleZones(resource) : addresslessGateways(resource, view)),
    owner: async () => (owner ? { origin: "flag", id: owner } : undefined),
    tokens: async (resource) => [{ token, accountRef: statedAccount(resource, view) }],
  };
}
