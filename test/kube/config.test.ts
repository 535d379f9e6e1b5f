import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { type ConfigSources, loadConfig } from "../../src/kube/config.ts";

const folder = mkdtempSync(join(tmpdir(), "cfdns-kubeconfig-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, content: object | string): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

const pointingAt = (port: number) => ({
  clusters: [{ name: "test", cluster: { server: `https://127.0.0.1:${port}` } }],
  contexts: [{ name: "test", context: { cluster: "test" } }],
  "current-context": "test",
});
const [one, two, absent] = [file("one", pointingAt(1)), file("two", pointingAt(2)), join(folder, "absent")];
const home = dirname(dirname(file("home/.kube/config", pointingAt(3))));
const contextOnly = file("context", { "current-context": "test" });
const load = (sources: Partial<ConfigSources>) =>
  loadConfig({ file: undefined, files: undefined, inCluster: false, home, ...sources });

test.for<[string, Partial<ConfigSources>, number]>([
  ["the flag beats KUBECONFIG", { file: one, files: two }, 1],
  ["KUBECONFIG beats the cluster's own settings", { files: two, inCluster: true }, 2],
  ["an empty KUBECONFIG leaves the home file", { files: "" }, 3],
  [
    "the first of several files wins, and a missing one is skipped",
    { files: [absent, "", two, one].join(delimiter) },
    2,
  ],
  ["one file may choose a context that another defines", { files: [contextOnly, one].join(delimiter) }, 1],
])("%s", ([, sources, port]) => {
  expect(load(sources).getCurrentCluster()?.server).toBe(`https://127.0.0.1:${port}`);
});

test.for<[string, Partial<ConfigSources>, string]>([
  ["a missing file never falls back to another", { files: absent }, "does not exist"],
  ["no server is guessed", { home: absent }, "no kubeconfig"],
  ["a file with no cluster is refused", { file: contextOnly }, "no current context"],
  ["an empty file is refused", { file: file("empty", "") }, "kubeconfig"],
])("%s", ([, sources, message]) => {
  expect(() => load(sources)).toThrow(message);
});

test("a syntax error does not quote the file", () => {
  const broken = file("broken", "users:\n  - user: {token: hush\n");
  expect(() => load({ file: broken })).toThrow(/^cannot read the kubeconfig (?!.*hush)/s);
});
