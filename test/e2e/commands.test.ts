import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { limitedIdentity } from "../support/kube/role.ts";
import type { Scenario } from "../support/scenario.ts";

const APP = "app.example.com";
const API = "api.example.com";

async function plan(s: Scenario, args: string[] = [], env = {}) {
  const { code, stdout, stderr } = await s.cli(
    ["plan", "-n", s.namespace, "-o", "json", "--detailed-exitcode", ...args],
    { env },
  );
  const { resources } = JSON.parse(stdout);
  return { code, stderr, resources, ...resources[0] };
}

const outcomes = ({ names }) => Object.fromEntries(names.map(({ hostname, outcome }) => [hostname, outcome]));

test("plan writes nothing, and its hash approves the controller's own plan", async ({ scenario: s }) => {
  const dns = await s.create(
    s.make.gateway(),
    s.make.route("app", [APP]),
    s.make.dns({ safety: { applyPolicy: "Manual" } }),
  );
  const anonymous = await plan(s);
  expect([anonymous.code, anonymous.owner, anonymous.approval.planHash]).toEqual([2, { origin: "none" }, undefined]);
  const { owner, approval, names } = await plan(s, ["--installation-namespace", s.namespace]);
  expect([owner.origin, names[0].waitsFor]).toEqual(["installation", "approval"]);
  expect([await s.kube.get(dns), s.cloudflare.writes]).toEqual([dns, []]);

  await s.kube.annotate(dns, { "cfgate.io/approve-plan": approval.planHash });
  await s.run();
  await s.ready(dns, { synced: 1 });
  expect(await plan(s, ["dns"])).toMatchObject({ code: 0, owner: { origin: "status", id: owner.id } });
  const { code, stdout } = await s.cli(["explain", APP, "-n", s.namespace]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/app +counts[\s\S]*owned by this resource[\s\S]*Nothing: /),
  ]);
  const elsewhere = await s.cli(["explain", APP, "-n", "default"]);
  expect(elsewhere.stdout + elsewhere.stderr).toContain("no CloudflareDNS in namespace default has a zone");
});

test("plan shows what suspension keeps back, and the cleanup of a deleted resource", async ({ scenario: s }) => {
  const dns = await s.create(s.make.explicit([APP]));
  const controller = await s.run();
  await s.ready(dns, { synced: 1 });
  await controller.stop();

  await s.kube.patch(dns, { spec: { suspend: true, source: { explicit: [{ hostname: API }] } } });
  expect((await plan(s)).names).toMatchObject([
    { hostname: API, outcome: "create", waitsFor: "resume" },
    { hostname: APP, outcome: "delete", waitsFor: "resume" },
  ]);
  await s.kube.delete(dns);
  const cleanup = await plan(s);
  expect([cleanup.code, outcomes(cleanup), cleanup.names[0].waitsFor]).toEqual([2, { [APP]: "delete" }, undefined]);
  await s.kube.annotate(dns, { "cfgate.io/deletion-policy": "orphan" });
  expect(await plan(s)).toMatchObject({ code: 0, names: [], warnings: [expect.stringContaining("no record goes")] });
});

test("a broken resource makes the exit code 1 and hides no other", async ({ scenario: s }) => {
  const cloudflare = { accountName: "any", secretRef: { name: "missing" } };
  await s.create(s.make.explicit([API], { cloudflare }, { name: "broken" }), s.make.explicit([APP]));
  const { code, stderr, resources } = await plan(s);
  expect([code, resources.map(outcomes)]).toEqual([1, [{ [API]: "wanted" }, { [APP]: "create" }]]);
  expect(stderr).toBe(`error: CloudflareDNS ${s.namespace}/broken: Secret ${s.namespace}/missing does not exist\n`);
});

test("without the right to read the Secret, the token comes from the environment", async ({ scenario: s }) => {
  await s.create(s.make.explicit([APP]));
  const args = ["--kubeconfig", (await limitedIdentity(s.cluster, s.namespace, "secrets")).kubeconfig];
  expect(await plan(s, args)).toMatchObject({ code: 1, stderr: expect.stringContaining("set CLOUDFLARE_API_TOKEN") });
  expect(await plan(s, args, { CLOUDFLARE_API_TOKEN: s.token })).toMatchObject({
    code: 2,
    warnings: [expect.stringContaining("CLOUDFLARE_API_TOKEN was used")],
  });
});

test("routes that cannot be listed are an error, not an empty plan", async ({ scenario: s }) => {
  await s.create(s.make.gateway(), s.make.route("app", [APP]), s.make.dns());
  const { kubeconfig } = await limitedIdentity(s.cluster, s.namespace, "httproutes");
  expect(await plan(s, ["--kubeconfig", kubeconfig])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("may not list HTTPRoute"),
  });
});

test("explain gives the controller's word on a name whose routes it may not list", async ({ scenario: s }) => {
  const dns = await s.create(s.make.gateway(), s.make.route("app", [APP]), s.make.dns({ suspend: true }));
  await s.run();
  await s.entry(dns, APP, "Pending");
  const { kubeconfig } = await limitedIdentity(s.cluster, s.namespace, "httproutes");
  const explain = async (name: string) =>
    (await s.cli(["explain", name, "--offline", "--kubeconfig", kubeconfig])).stdout;
  const [asked, other] = await Promise.all([explain(APP), explain(API)]);
  expect(asked).toContain(`reports the name as Pending for HTTPRoute ${s.namespace}/app`);
  expect(other).toMatch(/not read: HTTPRoute objects[\s\S]*It is not known whether anything asks for it/);
  expect(asked + other).not.toMatch(/Nothing asks|no object or entry/);
});

test("import excludes a wildcard alone, though an object in the cluster asks for it", async ({ scenario: s }) => {
  const args = [
    "--provider=cloudflare",
    "--source=ingress",
    `--namespace=${s.namespace}`,
    "--domain-filter=example.com",
  ];
  const containers = [
    { name: "external-dns", image: "external-dns:v0.22.0", args: [...args, "--exclude-domains=*.example.com"] },
  ];
  const labels = { app: "external-dns" };
  await s.create({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "external-dns", namespace: s.namespace },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  });
  await s.create(s.make.ingress("app", [APP]), s.make.ingress("all", ["*.example.com"]));
  const { code, stdout } = await s.cli(["import", "external-dns", "-n", s.namespace, "--account-id", "a".repeat(32)]);
  expect([code, stdout.includes("suspend")]).toEqual([0, false]);
  expect(stdout).toMatch(/exclude:\n +- \\\*\.example\.com\n$/);
});

test("-n says what other namespaces have", async ({ scenario: s }) => {
  const other = await s.addNamespace("other");
  const zones = [{ name: `${s.namespace}.example.com` }];
  const name = `app.${zones[0].name}`;
  await s.create(s.make.explicit([], { zones }), s.make.explicit([name], { zones }, { namespace: other }));
  const explained = JSON.parse((await s.cli(["explain", name, "-n", s.namespace, "--offline", "-o", "json"])).stdout);
  expect(explained.resources).toMatchObject([{ next: `Nothing: CloudflareDNS ${other}/dns asks for it.` }]);
  const { stdout } = await s.cli(["plan", "-n", "mistyped", "--offline"]);
  expect(stdout).toContain("namespace mistyped has no CloudflareDNS; found elsewhere: ");
});
