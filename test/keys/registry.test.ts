import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EXTERNAL_DNS_KEY_IDS, externalDnsKeys, KEYS } from "../../src/keys/registry.ts";

const src = join(import.meta.dirname, "../../src");
const registered = [...Object.values(KEYS), ...EXTERNAL_DNS_KEY_IDS.flatMap((id) => externalDnsKeys(id))];

/** Registered keys, and would-be keys under our own prefix or external-dns's. A version or a kind is not a key. */
function keysIn(text: string): string[] {
  const lookalikes = text.match(/(cfgate\.io|external-dns\.[a-z.]*kubernetes\.io)\/(?!v\d)[a-z][\w.-]*/g) ?? [];
  return [...new Set([...registered.filter((key) => text.includes(key)), ...lookalikes])];
}

function sourcesIn(folder: string): [path: string, text: string][] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => [path, readFileSync(join(folder, path), "utf8")]);
}

test("no key is spelled out in src/ outside the registry", () => {
  const spelled = sourcesIn(src)
    .filter(([path]) => path !== join("keys", "registry.ts"))
    .flatMap(([path, text]) => keysIn(text).map((key) => `${path}: ${key}`));
  expect(spelled).toEqual([]);
});

test("the search finds keys, registered or not, and passes over the group, its version and its kinds", () => {
  const text = "cfgate.io cfgate.io/v1alpha1 cfgate.io/CloudflareDNS kubernetes.io/metadata.name cfgate.io/brand-new";
  expect(keysIn(text)).toEqual(["kubernetes.io/metadata.name", "cfgate.io/brand-new"]);
});

test("each key is registered once, and fits Kubernetes's 63 characters after the slash", () => {
  expect(new Set(registered).size).toBe(registered.length);
  const perResource = [KEYS.lastAppliedLabels, KEYS.lastAppliedAnnotations].map((stem) => `${stem}.${"0".repeat(36)}`);
  for (const key of [...registered, ...perResource]) expect(key).toMatch(/^[a-z0-9.-]+\/[a-z0-9.-]{1,63}$/);
});

test("src/keys imports only its own files, so the public entry loads nothing else", () => {
  const imports = sourcesIn(join(src, "keys")).flatMap(([, text]) => text.match(/(?<=from ")[^"]+/g) ?? []);
  expect(imports).toContain("./registry.ts");
  expect(imports.filter((path) => !path.startsWith("./"))).toEqual([]);
});
