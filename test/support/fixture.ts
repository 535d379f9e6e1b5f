import { test as base, inject } from "vitest";
import type { Cluster } from "./kube/cluster.ts";
import { ControlPlane, type ControlPlaneOptions } from "./kube/control-plane.ts";
import { Scenario } from "./scenario.ts";

const LOG_TAIL = 40;

interface Fixtures {
  /** This worker's control plane, which its tests use in turn. */
  cluster: Cluster;
  /** A scenario on that control plane. */
  scenario: Scenario;
  /** Starts a scenario on a control plane of its own, for a test that restarts it or changes its CRDs. */
  isolated: (options?: ControlPlaneOptions) => Promise<{ scenario: Scenario; plane: ControlPlane }>;
}

export const test = base.extend<Fixtures>({
  cluster: [
    // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const plane = await ControlPlane.start();
      await use(plane);
      await plane.stop();
    },
    { scope: "worker" },
  ],
  scenario: async ({ cluster, onTestFailed }, use) => {
    const scenario = await Scenario.start({ cluster, command: inject("command") });
    onTestFailed(() => printLogs(scenario));
    await use(scenario);
    await scenario.finish();
  },
  isolated: async ({ onTestFailed, onTestFinished }, use) => {
    await use(async (options) => {
      const plane = await ControlPlane.start(options);
      onTestFinished(() => plane.stop());
      const scenario = await Scenario.start({ cluster: plane, command: inject("command") });
      onTestFinished(() => scenario.finish());
      onTestFailed(() => printLogs(scenario));
      return { scenario, plane };
    });
  },
});

function printLogs({ controllers }: Scenario): void {
  for (const { pid, output } of controllers) {
    console.error(`The last lines of cfdns run (${pid}):\n${output.split("\n").slice(-LOG_TAIL).join("\n")}`);
  }
}
