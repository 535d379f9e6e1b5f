// Follows docs/migration.md and docs/approvals.md, with the commands and snippets taken from those pages.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { load } from "js-yaml";
import { expect, inject } from "vitest";
import { run } from "../support/child.ts";
import { test } from "../support/fixture.ts";
import { TARGET } from "../support/manifests.ts";
import { program } from "../support/programs.ts";
import type { Scenario } from "../support/scenario.ts";

const APP = "app.example.com";
const OLD_OWNER = "11111111-1111-4111-8111-111111111111/22222222-2222-4222-8222-222222222222";

/** The first code block of that language under a heading. */
function block(page: string, heading: string, language: string) {
  const text = readFileSync(join(import.meta.dirname, "../../docs", page), "utf8");
  const section = text.slice(text.indexOf(`## ${heading}\n`));
  return section.split(`\`\`\`${language}\n`)[1].split("```")[0];
}

/** A shell in which `kubectl` and `cfdns` reach the scenario, whose namespace stands for `default`. */
async function terminal(s: Scenario) {
  const cwd = mkdtempSync(join(s.cluster.access.folder, "recipe-"));
  const env = {
    PATH: `${dirname(await program("kubectl"))}:${process.env.PATH}`,
    HOME: cwd,
    KUBECONFIG: s.cluster.kubeconfig({ namespace: s.namespace }),
    CLOUDFLARE_BASE_URL: s.cloudflare.baseUrl,
    CLOUDFLARE_API_TOKEN: s.token,
  };
  const preamble = `set -e; cfdns() { "${process.execPath}" "${inject("command")}" "$@"; }`;
  return {
    cwd,
    type: (script: string) =>
      run("sh", ["-c", `${preamble}\n${script.replaceAll("default", s.namespace)}`], { cwd, env }),
  };
}

test.for([
  {
    heading: "From external-dns",
    markers: [{ name: `k8s.cname-${APP}`, content: '"heritage=external-dns,external-dns/owner=prod"' }],
    holder: "external-dns:prod",
  },
  { heading: "From hand-made records", markers: [] },
  {
    heading: "After a cluster rebuild",
    comment: `cfgate/owner=${OLD_OWNER},op=0123456789`,
    markers: [
      {
        name: `_cfgate.${APP}`,
        content: `"heritage=cfgate,cfgate/owner=${OLD_OWNER},cfgate/resource=CloudflareDNS/default/web"`,
      },
    ],
    holder: OLD_OWNER,
  },
])(
  "$heading: the recipe takes the name over in place",
  async ({ heading, comment, markers, holder }, { scenario: s }) => {
    const { id } = s.zone.add({ type: "CNAME", name: APP, content: TARGET, comment });
    for (const marker of markers) s.zone.add({ type: "TXT", ...marker });
    await s.create(s.make.gateway(), s.make.route("app", [APP]));
    await s.run();
    const { cwd, type } = await terminal(s);
    if (holder) expect(await type(block("migration.md", heading, "sh"))).toContain(holder);

    const { metadata, spec } = load(block("migration.md", heading, "yaml").replace("OLD-OWNER-ID", OLD_OWNER));
    const web = s.make.dns(spec, { name: "web", ...metadata });
    writeFileSync(join(cwd, "web.yaml"), JSON.stringify(web));
    expect(await type(block("migration.md", "Going live", "sh"))).toContain(`~ ${APP}`);

    const { status } = await s.ready(web, { synced: 1 });
    expect(s.zone.get(id)?.comment).toContain(status.ownerId);
    expect(s.zone.records.map(({ name }) => name).sort()).toEqual([`_cfgate.${APP}`, APP]);
    expect(s.cloudflare.writes).toHaveLength(1);
  },
);

test("From cfgate: a resource keeps its saved owner, and nothing is written", async ({ scenario: s }) => {
  const web = await s.create(s.make.explicit([APP], {}, { name: "web", finalizers: ["cfgate.io/dns-cleanup"] }));
  const ownerId = `${OLD_OWNER.split("/")[0]}/${web.metadata.uid}`;
  const { id } = s.zone.add({
    type: "CNAME",
    name: APP,
    content: TARGET,
    proxied: true,
    comment: `cfgate/owner=${ownerId}`,
  });
  s.zone.add({
    type: "TXT",
    name: `_cfgate.${APP}`,
    content: `heritage=cfgate,cfgate/owner=${ownerId},cfgate/resource=CloudflareDNS/${s.namespace}/web`,
  });
  const record = {
    hostname: APP,
    type: "CNAME",
    target: TARGET,
    proxied: true,
    status: "Synced",
    recordId: id,
    zoneId: s.zone.id,
  };
  await s.kube.patchStatus(web, { ownerId, ownershipPrefix: "_cfgate", records: [record] });

  expect(await (await terminal(s)).type("cfdns plan --detailed-exitcode")).toContain(ownerId);
  await s.run();
  const { status } = await s.ready(web, { synced: 1 });
  expect(status).toMatchObject({ ownerId, zones: [{ id: s.zone.id, name: "example.com" }] });
  expect(s.cloudflare.writes).toEqual([]);
});

test("the commands for approving a plan show it and release it", async ({ scenario: s }) => {
  const web = await s.create(s.make.explicit([APP], { safety: { applyPolicy: "Manual" } }, { name: "web" }));
  await s.run();
  const { status } = await s.condition(web, { reason: "AwaitingApproval" });
  const commands = block("approvals.md", "Approving a plan", "sh").replace("HASH", status.plan.planHash);
  expect(await (await terminal(s)).type(commands)).toContain(`+ ${APP}`);
  await s.published([APP]);
});
