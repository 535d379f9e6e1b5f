// `cfdns explain`: one hostname, from the routes that ask for it to Cloudflare.
import type { CloudflareDns } from "../../api/cloudflare-dns.ts";
import { allRoutes, describeSource } from "../../api/kinds.ts";
import { keyOf } from "../../api/metadata.ts";
import { isWithin } from "../../dns/names.ts";
import { firstFew } from "../../dns/text.ts";
import { ownStatus } from "../../ownership/owner.ts";
import { zoneNames } from "../../sources/scope.ts";
import { openAccounts } from "../cloudflare.ts";
import { inScope, openWorld, resourcesOf } from "../preview/open.ts";
import { previewOf } from "../preview/preview.ts";
import type { World, WorldOptions } from "../preview/world.ts";
import type { Result } from "../terminal.ts";
import { mentions } from "./askers.ts";
import { type Trace, traceOf } from "./report.ts";
import { explanationLines } from "./text.ts";

function covers(resource: CloudflareDns, hostname: string): boolean {
  const former = (ownStatus(resource).zones ?? []).map(({ name }) => name);
  return [...zoneNames(resource), ...former].some((zone) => isWithin(hostname, zone));
}

function uncovered(hostname: string, { view }: World): string {
  const routes = allRoutes(view).filter((route) => mentions(route, hostname, view));
  const though = routes.length > 0 ? `, though it is mentioned by ${firstFew(routes.map(describeSource))}` : "";
  return `no CloudflareDNS has a zone that contains ${hostname}${though}; add its zone to the spec.zones of one`;
}

export async function explain(hostname: string, options: WorldOptions): Promise<Result> {
  const world = await openWorld(options);
  const candidates = resourcesOf(world).filter(({ metadata }) => inScope(metadata, options));
  const covering = candidates.filter((resource) => covers(resource, hostname));
  if (options.owner && covering.length > 1)
    throw new Error("--owner fits one resource, and several have the name's zone");

  const accounts = options.offline || covering.length === 0 ? undefined : openAccounts();
  const traces: Trace[] = [];
  for (const resource of covering.length > 0 ? covering : candidates) {
    traces.push(traceOf(hostname, await previewOf(resource, world, accounts), world.view));
  }
  const resources = traces.filter(({ sources }) => covering.length > 0 || sources.length > 0);
  const warnings = world.warnings.concat(covering.length > 0 ? [] : uncovered(hostname, world));
  const explanation = { hostname, resources, warnings };
  const misfits = world.misfits.filter((misfit) => inScope(misfit, options));
  return {
    json: explanation,
    lines: explanationLines(explanation),
    errors: [
      ...misfits.map((misfit) => `${describeSource(misfit)}: ${misfit.error}`),
      ...resources.flatMap((trace) => trace.errors.map((error) => `CloudflareDNS ${keyOf(trace)}: ${error}`)),
    ],
  };
}
