// Bundles the simulation with the controller. That is faster than a loader, and lets a test break the source first.
import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "rolldown";

const STAND_INS = new Map([
  ["node:timers/promises", join(import.meta.dirname, "stand-ins/timers.ts")],
  ["prom-client", join(import.meta.dirname, "stand-ins/prom-client.ts")],
]);

export interface Mutation {
  /** From the repository's root. */
  file: string;
  replace: string;
  by: string;
}

export async function loadSimulation(mutation?: Mutation): Promise<typeof import("./run.ts")> {
  const folder = await mkdtemp(join(tmpdir(), "cfdns-simulation-"));
  const file = join(folder, "simulation.cjs");
  let matches = 0;
  const transform = (code: string, id: string) => {
    if (!mutation || !id.endsWith(`/${mutation.file}`)) return undefined;
    const parts = code.split(mutation.replace);
    matches = parts.length - 1;
    return parts.join(mutation.by);
  };
  try {
    await build({
      input: join(import.meta.dirname, "run.ts"),
      platform: "node",
      external: (id) => id === "undici" || id.startsWith("@kubernetes/") || id.startsWith("cloudflare/"),
      treeshake: { moduleSideEffects: "no-external" },
      plugins: [
        { name: "stand-ins", resolveId: (id) => STAND_INS.get(id) },
        { name: "mutation", transform },
      ],
      output: { file, format: "cjs" },
    });
    if (mutation && matches !== 1) throw new Error(`${mutation.file} has ${matches} matches for: ${mutation.replace}`);
    return createRequire(import.meta.url)(file);
  } finally {
    await rm(folder, { recursive: true });
  }
}
