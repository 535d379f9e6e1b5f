import type { TestProject } from "vitest/node";
import type { ClusterAccess } from "./kube/cluster.ts";
import { ControlPlane } from "./kube/control-plane.ts";

declare module "vitest" {
  interface ProvidedContext {
    cluster: ClusterAccess;
  }
}

/** A control plane that no controller ever watches. */
export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  const plane = await ControlPlane.start();
  project.provide("cluster", plane.access);
  return () => plane.stop();
}
