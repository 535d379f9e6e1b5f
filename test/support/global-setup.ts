import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { buildCommand } from "./bundle.ts";
import { program } from "./programs.ts";

declare module "vitest" {
  interface ProvidedContext {
    command: string;
  }
}

export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  // Installed here, so that the workers do not each do it.
  await program("kube-apiserver");
  const folder = await mkdtemp(join(tmpdir(), "cfdns-command-"));
  project.provide("command", await buildCommand(folder));
  project.onTestsRerun(async () => {
    await buildCommand(folder);
  });
  return () => rm(folder, { recursive: true, force: true });
}
