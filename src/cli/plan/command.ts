// `cfdns plan`: what the controller would do now.
import { keyOf, type ObjectName } from "../../api/metadata.ts";
import { firstFew } from "../../dns/text.ts";
import { openAccounts } from "../cloudflare.ts";
import type { ResourceName } from "../flags.ts";
import { inScope, openWorld, resourcesOf } from "../preview/open.ts";
import { previewOf } from "../preview/preview.ts";
import type { WorldOptions } from "../preview/world.ts";
import type { Result } from "../terminal.ts";
import { type ResourcePlan, resourcePlan, rivalries } from "./report.ts";
import { planLines } from "./text.ts";

const CHANGES_PENDING = 2;

export interface PlanOptions extends WorldOptions {
  readonly detailedExitcode?: boolean;
}

export async function plan(named: ResourceName | undefined, options: PlanOptions): Promise<Result> {
  const world = await openWorld(options);
  const key = named && keyOf({ namespace: named.namespace ?? world.namespace, name: named.name });
  const isChosen = (object: ObjectName): boolean => (key ? keyOf(object) === key : inScope(object, options));
  const chosen = resourcesOf(world).filter(({ metadata }) => isChosen(metadata));
  const resources = world.misfits
    .filter(isChosen)
    .map(({ namespace, name, error }): ResourcePlan => ({ namespace, name, names: [], warnings: [], errors: [error] }));
  if (key && chosen.length + resources.length === 0) {
    const others = firstFew([...world.view.CloudflareDNS.keys()], 5) || "none";
    const hint = /\.(?:ya?ml|json)$/.test(key) ? "put -f before each file" : `found: ${others}`;
    throw new Error(`there is no CloudflareDNS ${key} in ${world.place}; ${hint}`);
  }
  if (options.owner && chosen.length > 1) throw new Error("--owner fits one resource; name it as NAMESPACE/NAME");

  const accounts = options.offline ? undefined : openAccounts();
  for (const resource of chosen) resources.push(resourcePlan(await previewOf(resource, world, accounts)));
  const report = { resources, warnings: world.warnings.concat(rivalries(resources)), skipped: world.skipped };
  const hasChanges = resources.some(({ names }) => names.some(({ changes }) => changes.length > 0));
  return {
    json: report,
    lines: planLines(report),
    errors: resources.flatMap((each) => each.errors.map((error) => `CloudflareDNS ${keyOf(each)}: ${error}`)),
    exitCode: options.detailedExitcode && hasChanges ? CHANGES_PENDING : 0,
  };
}
