import type { TestProject } from "vitest/node";
import { buildCommand } from "./bundle.ts";
import type { ClusterAccess } from "./kube/cluster.ts";
import { ControlPlane } from "./kube/control-plane.ts";

declare module "vitest" {
  interface ProvidedContext {
    cluster: ClusterAccess;
    command: string;
  }
}

export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  const plane = await ControlPlane.start();
  const build = () => buildCommand(plane.access.folder);
  try {
    project.provide("cluster", plane.access);
    project.provide("command", await build());
  } catch (error) {
    await plane.stop();
    throw error;
  }
  project.onTestsRerun(async () => {
    await build();
  });
  return () => plane.stop();
}
