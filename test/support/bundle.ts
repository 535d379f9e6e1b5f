import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "rolldown";
import { bundlesInto } from "../../rolldown.config.ts";

/** Builds the command as it ships, into a folder of the caller's own so that runs cannot collide. Returns its path. */
export async function buildCommand(folder: string): Promise<string> {
  const dist = join(folder, "dist");
  // One after the other, since the first empties the folder.
  for (const bundle of bundlesInto(dist)) await build(bundle);
  await writeFile(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  return join(dist, "cfdns.js");
}
