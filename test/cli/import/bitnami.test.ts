import { expect, test } from "vitest";
import { imported, TOKEN_ENV } from "./rig.ts";

const COMMON = { provider: "cloudflare", domainFilters: ["example.com"] };
const VALUES = { ...COMMON, cloudflare: { secretName: "cf" } };
const run = (...inputs) => imported(inputs, { namespace: "dns" });
const release = (spec) => ({
  apiVersion: "helm.toolkit.fluxcd.io/v2",
  kind: "HelmRelease",
  metadata: { name: "external-dns" },
  spec: { values: COMMON, ...spec },
});
const from = (fields) => release({ chart: { spec: { chart: "external-dns", ...fields } } });

test("Bitnami's values take its defaults, and its Secret's key", async () => {
  const { spec } = await run({ ...VALUES, metrics: { enabled: true }, dryRun: false, aws: { region: "any" } });
  expect(spec).toMatchObject({
    cloudflare: { secretRef: { name: "cf" }, secretKeys: { apiToken: "cloudflare_api_token" } },
    policy: "upsert-only",
    defaults: { proxied: true },
    source: { ingresses: {}, services: { proxied: true } },
  });
  expect(spec.suspend).toBeUndefined();
});

test.for([
  ["a value of Bitnami's", [{ ...COMMON, extraEnvVars: [TOKEN_ENV] }], true],
  ["Bitnami's image", [{ ...COMMON, image: { repository: "bitnamilegacy/external-dns" } }], true],
  ["Bitnami's repository", [from({ sourceRef: { kind: "HelmRepository", name: "bitnami" } })], true],
  ["a version that only Bitnami's has reached", [from({ version: "8.x" })], true],
  [
    "the address of its repository",
    [
      release({ chartRef: { kind: "OCIRepository", name: "chart" } }),
      {
        kind: "OCIRepository",
        metadata: { name: "chart" },
        spec: { url: "oci://example.org/bitnamicharts/external-dns" },
      },
    ],
    true,
  ],
  ["a later file", [COMMON, { cloudflare: { secretName: "cf" } }], true],
  ["a value of the official chart", [{ ...COMMON, env: [TOKEN_ENV] }], false],
  ["a list of extraArgs", [{ ...COMMON, extraArgs: ["--events"] }], false],
  ["a version of the official chart", [from({ version: "1.15.0" })], false],
] as const)("the chart is told by %s", async ([, inputs, proxied]) => {
  const { spec } = await run(...inputs);
  expect([spec.defaults.proxied, spec.suspend]).toEqual([proxied, undefined]);
});

test.for([
  [COMMON, "fit both the official chart and Bitnami's"],
  [{ ...VALUES, provider: { name: "cloudflare" } }, '"cloudflare" is not known from the official chart'],
  [{ ...VALUES, zoneIdFilters: [], env: [TOKEN_ENV] }, `"env" is not known from Bitnami's chart`],
  [{ ...VALUES, dryRun: true }, "--dry-run"],
  [{ ...VALUES, txtEncrypt: { enabled: true } }, "--txt-encrypt-enabled"],
  [{ ...VALUES, regexDomainFilter: "^a" }, "--regex-domain-filter"],
  [{ ...VALUES, extraEnvVarsCM: "flags" }, "ConfigMap flags"],
])("values that may change an answer suspend the resource (%#)", async ([values, reason]) => {
  const { spec, notes } = await run(values);
  expect([spec.suspend, notes]).toEqual([true, expect.stringContaining(reason)]);
});

const proxied = (value) => ({ defaults: { proxied: value } });
const ingresses = (fields) => ({ source: { ingresses: fields } });
const confined = (name) => ingresses({ namespaceSelector: { matchNames: [name] } });
const token = (name, apiToken) => ({ cloudflare: { secretRef: { name }, secretKeys: { apiToken } } });

test.for([
  [{ cloudflare: { proxied: false } }, proxied(false)],
  [{ cloudflare: { proxied: null } }, proxied(false)],
  [{ cloudflare: { proxied: "false" } }, proxied(true)],
  [{ cloudflare: { proxied: false }, extraArgs: { "cloudflare-proxied": "" } }, proxied(true)],
  [{ args: ["--provider=cloudflare", "--source=ingress", "--domain-filter=example.com"] }, proxied(false)],
  [{ ingressClassFilters: ["a", "b"] }, ingresses({ ingressClassNames: ["a", "b"] })],
  [{ extraArgs: { "label-filter": "dns=on" } }, ingresses({ labelSelector: "dns=on" })],
  [{ extraArgs: [] }, proxied(true)],
  [{ extraArgs: null }, proxied(true)],
  [{ namespace: "web" }, confined("web")],
  [{ rbac: { clusterRole: false } }, confined("dns")],
  [{ watchReleaseNamespace: true }, confined("dns")],
  [{ ignoreHostnameAnnotation: true, fqdnTemplates: [] }, {}],
  [{ cloudflare: { apiToken: "inline" } }, token("external-dns", "cloudflare_api_token")],
  [{ cloudflare: { apiKey: "inline", email: "a@example.com" } }, token("external-dns-token", "CF_API_TOKEN")],
  [{ extraEnvVars: [TOKEN_ENV] }, token("cloudflare", "token")],
  [{ cloudflare: {}, extraEnvVarsSecret: "all" }, token("all", "CF_API_TOKEN")],
])("%j is read as the chart renders it", async ([more, expected]) => {
  const { spec, yaml, notes } = await run({ ...VALUES, ...more });
  expect(spec).toMatchObject(expected);
  expect(spec.suspend).toBeUndefined();
  expect(yaml + notes).not.toContain("inline");
});
