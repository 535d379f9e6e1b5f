import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { hostnames } from "../support/manifests.ts";
import type { Scenario } from "../support/scenario.ts";

const NO_DRIFT_CHECKS = { flags: { "resync-interval": "1h" } };
const PATIENCE = { timeoutMs: 120_000, intervalMs: 250 };

/** The requests that Cloudflare gets while `work` runs, by operation. */
async function requestsOf(s: Scenario, work: () => Promise<unknown>) {
  const before = s.cloudflare.requests.length;
  await work();
  const counts: Record<string, number> = {};
  for (const { operation } of s.cloudflare.requests.slice(before)) counts[operation] = (counts[operation] ?? 0) + 1;
  return counts;
}

async function passes(s: Scenario, count: number) {
  await s.eventually(async () => {
    const done = /cfdns_pass_duration_seconds_count\{result="success"\} (\d+)/.exec(
      (await s.controllers.at(-1)?.metrics()) ?? "",
    );
    expect(Number(done?.[1])).toBeGreaterThanOrEqual(count);
  }, PATIENCE);
}

// Requests depend on hostnames and not on routes, so a few routes with long lists stand in for thousands.
test.for([
  { names: 1000, pages: 1, batches: 1 },
  { names: 10_000, pages: 4, batches: 10 },
])(
  "$names hostnames cost a handful of requests",
  { timeout: 240_000 },
  async ({ names, pages, batches }, { scenario: s }) => {
    Object.assign(s.zone, { plan: "enterprise", quota: null });
    await s.create(s.make.gateway());
    for (const route of s.make.wideRoutes("wide-", hostnames(names))) await s.create(route);
    const dns = await s.create(s.make.dns());

    const firstSync = await requestsOf(s, () =>
      s.run(NO_DRIFT_CHECKS).then(() => s.ready(dns, { synced: names, ...PATIENCE })),
    );
    expect(firstSync).toEqual({ listZones: 1, listRecords: 1 + pages, batch: batches });

    await s.controllers[0]?.stop();
    const restart = await requestsOf(s, () => s.run(NO_DRIFT_CHECKS).then(() => passes(s, 1)));
    expect(restart).toEqual({ listZones: 1, listRecords: pages });

    const extra = s.make.route("extra", ["extra.example.com"]);
    const newRoute = await requestsOf(s, () =>
      s.create(extra).then(() => s.ready(dns, { synced: names + 1, ...PATIENCE })),
    );
    expect(newRoute).toEqual({ listRecords: 2, batch: 1 });
    expect(s.cloudflare.requests.at(-1)?.query["name.endswith"]).toBe("extra.example.com");

    await s.kube.delete(extra);
    await s.eventually(() => expect(s.zone.size).toBe(2 * names), PATIENCE);
    await s.ready(dns, { synced: names, ...PATIENCE });
    const deletion = await requestsOf(s, () => s.kube.delete(dns).then(() => s.gone(dns, PATIENCE)));
    expect(deletion).toEqual({ listRecords: pages + 1, batch: batches });
    expect(s.zone.size).toBe(0);
  },
);

test("resources that share a zone share its lookup and its listing, and a route wakes only its own", async ({
  scenario: s,
}) => {
  const teams = ["a", "b", "c", "d", "e"];
  const routeOf = (team: string, name: string) =>
    s.make.route(name, [`${name}.example.com`], { annotations: { team } });
  const dnsOf = (team: string) =>
    s.make.dns({ source: { gatewayRoutes: { annotationFilter: `team=${team}` } } }, { name: team });
  await s.create(s.make.gateway());
  for (const team of teams) await s.create(routeOf(team, team), dnsOf(team));
  const first = await s.run(NO_DRIFT_CHECKS);
  for (const team of teams) await s.ready(dnsOf(team), { synced: 1 });
  await first.stop();

  const restart = await requestsOf(s, () => s.run(NO_DRIFT_CHECKS).then(() => passes(s, teams.length)));
  expect(restart).toEqual({ listZones: 1, listRecords: 1 });

  await s.create(routeOf("a", "extra"));
  await passes(s, teams.length + 1);
  await s.ready(dnsOf("a"), { synced: 2 });
  expect(await s.controllers[1]?.metrics()).toContain(
    `cfdns_pass_duration_seconds_count{result="success"} ${teams.length + 1}\n`,
  );
});
