import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Contrib, Enums, Models, Serialize, Spec } from "@cyclonedx/cyclonedx-library";
import { PackageURL } from "packageurl-js";
import type { BuildOptions, Plugin } from "rolldown";
import parseLicence from "spdx-expression-parse";

const PACKAGE_FOLDER = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|notice|copying)/i;

function manifestOf(folder: string): { name: string; version: string; license: string } {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function noticeOf(folder: string): string {
  const { name, version, license } = manifestOf(folder);
  const texts = readdirSync(folder)
    .filter((file) => LICENCE_FILE.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** Most licences ask that their text travels with the code. */
function noticesOf(folders: string[]): string {
  const notices = [...new Set(folders.map(noticeOf))].sort();
  return `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function componentOf(folder: string, type: Enums.ComponentType): Models.Component {
  const { name, version, license } = manifestOf(folder);
  const purl = PackageURL.fromString(`pkg:npm/${name.replace("@", "%40")}@${version}`);
  const component = new Models.Component(type, purl.name, {
    group: purl.namespace ?? undefined,
    version,
    purl: purl.toString(),
    bomRef: purl.toString(),
  });
  if (license)
    component.licenses.add(new Contrib.License.Factories.LicenseFactory(parseLicence).makeFromString(license));
  return component;
}

/** The image has no node_modules, so this is all that a scanner can go by. */
function sbomOf(folders: string[]): string {
  const bom = new Models.Bom();
  bom.metadata.component = componentOf(import.meta.dirname, Enums.ComponentType.Application);
  const libraries = folders.map((folder) => componentOf(folder, Enums.ComponentType.Library));
  for (const library of new Map(libraries.map((one) => [one.purl, one])).values()) {
    bom.components.add(library);
    bom.metadata.component.dependencies.add(library.bomRef);
  }
  const serializer = new Serialize.JsonSerializer(new Serialize.JSON.Normalize.Factory(Spec.Spec1dot6));
  return serializer.serialize(bom, { sortLists: true, space: 2 });
}

function bundledPackages(): Plugin {
  return {
    name: "bundled-packages",
    generateBundle(_options, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      const folders = [...new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id) ?? []))];
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source: noticesOf(folders) });
      this.emitFile({ type: "asset", fileName: "sbom.cdx.json", source: sbomOf(folders) });
    },
  };
}

/** npm skips an optional package that it cannot install, and the bundle would then go without it. */
const onLog: BuildOptions["onLog"] = (level, log, report) =>
  report(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log);

/** Two builds, so that keys.js shares no chunk with the controller. */
export function bundlesInto(dir: string): BuildOptions[] {
  const common = { cwd: import.meta.dirname, platform: "node", transform: { target: "node20.19" }, onLog } as const;
  return [
    {
      ...common,
      input: { cfdns: "src/cli/main.ts" },
      plugins: [bundledPackages()],
      output: { dir, cleanDir: true, chunkFileNames: "chunks/[name]-[hash].js", comments: false },
    },
    { ...common, input: { keys: "src/keys/index.ts" }, output: { dir } },
  ];
}

export default bundlesInto("dist");
