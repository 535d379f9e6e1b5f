// Uses each project's installed package on each Node, against a real API server and the Cloudflare stand-in.
import assert from "node:assert/strict";
import { basename, delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { Child, run } from "../../test/support/child.ts";
import { ControlPlane } from "../../test/support/kube/control-plane.ts";
import { installCrds, readManifests } from "../../test/support/kube/crds.ts";
import { Scenario } from "../../test/support/scenario.ts";

const list = { type: "string", multiple: true, default: [] as string[] } as const;
const { values } = parseArgs({ options: { node: list, project: list } });

async function use(cluster: ControlPlane, project: string, nodeFolder: string): Promise<void> {
  const command = join(project, "node_modules/.bin/cfdns");
  const scenario = await Scenario.start({ cluster, command });
  const env = {
    PATH: [nodeFolder, process.env.PATH].join(delimiter),
    CLOUDFLARE_BASE_URL: scenario.cloudflare.baseUrl,
  };
  const options = { cwd: project, env };
  const flags = [
    `--kubeconfig=${cluster.kubeconfig()}`,
    `--installation-namespace=${scenario.namespace}`,
    "--metrics-bind-address=0",
    "--health-probe-bind-address=0",
  ];
  // Started through npm's link and the shebang, as a user's shell would.
  const controller = new Child(command, ["run", ...flags], options);
  try {
    assert.deepEqual(JSON.parse(await run("node", ["uses-keys.js"], options)), { team: "edge" });
    await scenario.ready(await scenario.create(scenario.make.explicit(["app.example.com"])), { synced: 1 });
    assert.deepEqual(scenario.zone.hostnames, ["app.example.com"]);
    assert.equal((await controller.stop("SIGTERM")).code, 0);
    assert.equal(controller.stderr, "");
    const version = (await run("node", ["--version"], options)).trim();
    console.log(`From ${basename(project)} on Node ${version}: cfdns run synced a record, and the keys module works`);
  } catch (error) {
    console.error(controller.output);
    throw error;
  } finally {
    await controller.stop();
    await scenario.finish();
  }
}

const plane = await ControlPlane.start({ crds: [] });
try {
  for (const project of values.project) {
    await installCrds(plane.kube, readManifests(join(project, "node_modules/cfdns-controller/crds")));
    for (const nodeFolder of values.node) await use(plane, project, nodeFolder);
  }
} finally {
  await plane.stop();
}
