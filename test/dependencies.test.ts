import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "rolldown";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { bundlesInto } from "../rolldown.config.ts";
import { run } from "./support/child.ts";

const ROOT = resolve(import.meta.dirname, "..");
const KUBE_CLIENT = "@kubernetes/client-node";
const IMPORT = /(?:^(?:import|export|\})[^"\n]* from |^import |\bimport\()"([^"]+)"/gm;

function importsOf(file: string): string[] {
  return [...readFileSync(file, "utf8").matchAll(IMPORT)].flatMap((match) => match[1] ?? []);
}

function purlsIn(sbom: string): string[] {
  return JSON.parse(sbom).components.map(({ purl }: { purl: string }) => purl);
}

const libraryImports = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => importsOf(join(ROOT, "src", file)))
  .filter((specifier) => !specifier.startsWith(".") && !isBuiltin(specifier));
const libraries = new Set(libraryImports.flatMap((specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier) ?? []));

test.runIf(libraryImports.some((specifier) => specifier.startsWith(`${KUBE_CLIENT}/`)))(
  "the Kubernetes client has an exact version while src/ imports its inner files",
  () => {
    expect(manifest.optionalDependencies[KUBE_CLIENT]).toMatch(/^\d+\.\d+\.\d+$/);
  },
);

test("the packages that src/ imports are the optionalDependencies, and are declared nowhere else", () => {
  expect(new Set(Object.keys(manifest.optionalDependencies))).toEqual(libraries);
  expect(Object.keys(manifest.devDependencies).filter((name) => libraries.has(name))).toEqual([]);
  expect(manifest).not.toHaveProperty("dependencies");
});

test("the lockfile names no registry", () => {
  expect(readFileSync(join(ROOT, "package-lock.json"), "utf8").match(/"resolved".*/g)).toBeNull();
});

describe("the bundle", () => {
  const folder = mkdtempSync(join(tmpdir(), "cfdns-dependencies-"));
  const bundled = () => purlsIn(readFileSync(join(folder, "dist/sbom.cdx.json"), "utf8"));
  beforeAll(async () => {
    // In turn, because the first build empties the folder.
    for (const options of bundlesInto(join(folder, "dist"))) await build(options);
  }, 60_000);
  afterAll(() => rmSync(folder, { recursive: true }));

  test("has an SBOM with direct and indirect libraries", () => {
    expect(bundled()).toContain(`pkg:npm/%40kubernetes/client-node@${manifest.optionalDependencies[KUBE_CLIENT]}`);
    expect(bundled().length).toBeGreaterThan(libraries.size);
  });

  test("holds no package that npm sbom --omit=dev leaves out", async () => {
    const args = ["sbom", "--omit=dev", "--sbom-format=cyclonedx", "--offline", "--no-update-notifier"];
    const listed = purlsIn(await run("npm", args, { cwd: ROOT, env: process.env }));
    const missing = bundled().filter((purl) => !listed.includes(purl));
    expect(missing, "see Dependencies in CONTRIBUTING.md").toEqual([]);
  });

  test("has a keys module that neither imports nor holds a library", () => {
    const keys = join(folder, "dist/keys.js");
    expect(importsOf(keys).filter((specifier) => !isBuiltin(specifier))).toEqual([]);
    expect(readFileSync(keys, "utf8")).not.toContain("node_modules/");
  });
});
