import { expect } from "vitest";
import type { Faults } from "../support/cloudflare/faults.ts";
import { failure } from "../support/cloudflare/reply.ts";
import { test } from "../support/fixture.ts";
import { hostnames } from "../support/manifests.ts";

type Trap = (faults: Faults, kill: () => Promise<unknown>) => unknown;

const lose = (faults: Faults, match: "listRecords" | "batch", kill: () => Promise<unknown>) =>
  faults.intercept(match, async () => {
    await kill();
    return { ...failure(500, 10001, "Lost"), delivery: "drop" };
  });

const STEPS: [string, Trap][] = [
  ["while it reads", (faults, kill) => lose(faults, "listRecords", kill)],
  ["with its intents saved and the batch lost", (faults, kill) => lose(faults, "batch", kill)],
  ["with the batch applied and unanswered", (faults, kill) => faults.after("batch", kill)],
  ["while it reads back", (faults, kill) => faults.after("batch", () => lose(faults, "listRecords", kill))],
];

test.for(STEPS)(
  "SIGKILL %s leaks and duplicates nothing, in a change or a deletion",
  async ([, trap], { scenario: s }) => {
    const flags = { "resync-interval": "1h", "withdraw-delay": "0s", "settle-time": "1s" };
    let controller = await s.run({ flags });
    const crashDuring = async (action: () => Promise<unknown>) => {
      trap(s.cloudflare.faults, () => controller.stop());
      await action();
      await controller.exited;
    };
    const [dropped = "", updated = "", retyped = "", added = ""] = hostnames(4);
    const dns = await s.ready(await s.create(s.make.explicit([dropped, updated, retyped])));
    const entries = [
      { hostname: updated, target: "next.example.net" },
      { hostname: retyped, target: "198.51.100.1" },
      added,
    ];

    await crashDuring(() => s.setEntries(dns, entries));
    controller = await s.run({ flags });
    await s.published([updated, retyped, added]);
    await s.ready(dns, { synced: 3 });
    expect(s.zone.size).toBe(6);
    expect([...s.zone.at(updated), ...s.zone.at(retyped)]).toMatchObject([
      { content: "next.example.net" },
      { type: "A" },
    ]);

    await crashDuring(() => s.kube.delete(dns));
    await s.run({ flags });
    await s.gone(dns);
    expect(s.zone.size).toBe(0);
  },
);

test("a first write that only the intent remembers is found, though the spec has moved on", async ({ scenario: s }) => {
  s.cloudflare.model.addZone("example.org");
  const first = await s.run();
  s.cloudflare.faults.after("batch", () => first.stop());
  const dns = await s.create(s.make.explicit(["app.example.com"]));
  await first.exited;
  expect((await s.kube.get(dns)).status).toMatchObject({
    pendingWrites: [{ hostname: "app.example.com", type: "CNAME" }],
  });
  await s.kube.patch(dns, { spec: s.make.explicit([], { zones: [{ name: "example.org" }] }).spec });
  await s.run();
  await s.eventually(() => expect(s.zone.size).toBe(0));
});

test("an edit that makes the intent's save stale stops the batch", async ({ scenario: s }) => {
  await s.run();
  const dns = s.make.explicit(["stale.example.com"]);
  s.cloudflare.faults.before("listRecords", () => s.setEntries(dns, ["fresh.example.com"]));
  await s.create(dns);
  await s.published(["fresh.example.com"]);
  expect(s.cloudflare.writes).toHaveLength(1);
});

test("a stalled reply is given up on and settled by reading, and stalls no other resource", async ({ scenario: s }) => {
  const stall = s.cloudflare.faults.stallBody("batch");
  await s.run();
  const slow = await s.create(s.make.explicit(["slow.example.com"], {}, { name: "slow" }));
  await stall.reached;
  await s.ready(await s.create(s.make.explicit(["quick.example.com"])), { synced: 1 });
  expect((await s.kube.get(slow)).status?.pendingWrites).toHaveLength(1);
  await s.ready(slow, { synced: 1, timeoutMs: 60_000, intervalMs: 500 });
  expect(s.cloudflare.writes).toHaveLength(2);
});
