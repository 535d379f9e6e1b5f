// Zones that never rest, are not active, have been replaced, or cannot be reached for the rate limit.
import { expect, test } from "vitest";
import { TOKEN } from "../cloudflare/rig.ts";
import { hostnames, PassRig } from "../controller/rig.ts";
import { failure } from "../support/cloudflare/reply.ts";

const APP = "app.example.com";
const lookups = (rig: PassRig) => rig.requests.filter(({ operation }) => operation === "list_zones").length;

/** Four pages, and someone adds a record before each request. */
function restless(names: string[]) {
  const rig = new PassRig(names, { safety: { maxDeletions: "100%" } }, { plan: "enterprise" });
  rig.model.maxRecordsPerPage = 100;
  const add = (name: string) => rig.zone.add({ type: "A", name, content: "192.0.2.1" });
  for (let index = 0; index < 350; index++) add(`theirs-${index}-x`);
  rig.intercept = (_request, serve) => {
    add(`a-${rig.requests.length}-x`);
    return serve();
  };
  return { rig, add, ours: () => rig.zone.hostnames.filter((name) => !name.includes("-x.")) };
}

test.for([[[APP]], [["example.com", "*.example.com"]], [hostnames(120)]])(
  "a zone that never rests takes creates and withdrawals, and is cleaned up (%#)",
  async ([names = []]) => {
    const { rig, ours } = restless(names);
    await rig.pass();
    expect([ours(), rig.ready?.status]).toEqual([names.toSorted(), "True"]);
    expect(rig.requests.length).toBeLessThan(40);
    rig.want(["next.example.com"]);
    await rig.run(1000);
    expect(ours()).toEqual(["next.example.com"]);
    rig.delete();
    expect([await rig.run(1000), ours()]).toEqual(["released", []]);
  },
);

test("a record that such a listing skips still blocks its name", async () => {
  const { rig, add } = restless([APP]);
  const { id } = add(APP);
  const { intercept } = rig;
  rig.intercept = async (request, serve) => {
    const reply = await intercept(request, serve);
    const body = reply.body as { result: { id: string }[] };
    if (request.operation !== "list_records" || request.filter) return reply;
    return { ...reply, body: { ...body, result: body.result.filter((record) => record.id !== id) } };
  };
  await rig.pass();
  expect([rig.ready?.reason, rig.batches]).toEqual(["OwnershipConflict", []]);
});

test("a zone that is not active is mentioned, and looked up at each drift check; an active one, once an hour", async () => {
  const rig = new PassRig([APP], {}, { status: "pending" });
  await rig.run(130_000);
  expect([rig.ready?.message, lookups(rig)]).toEqual([expect.stringContaining("example.com is pending"), 3]);
  rig.zone.status = "active";
  await rig.run(3_500_000);
  expect([rig.ready?.message.includes("pending"), lookups(rig)]).toEqual([false, 4]);
  await rig.run(300_000);
  expect(lookups(rig)).toBe(5);
});

async function refusedZone() {
  const rig = new PassRig([APP]);
  await rig.pass();
  rig.intercept = (request, serve) =>
    "zoneId" in request && request.zoneId === rig.zone.id ? failure(403, 9109, "Not yours") : serve();
  rig.delete();
  expect(await rig.run(30_000)).toBe("reported");
  return rig;
}

test("a zone whose ID is refused blocks the deletion until its name has another ID", async () => {
  const rig = await refusedZone();
  rig.model.zones.delete(rig.zone.id);
  rig.model.addZone("example.com");
  expect(await rig.run(300_000)).toBe("released");
});

test("a zone whose ID is refused can be given up, as the status says", async () => {
  const rig = await refusedZone();
  expect(rig.ready?.message).toContain(`cfgate.io/forget-zone=${rig.zone.id}`);
  rig.annotate({ "cfgate.io/forget-zone": ` ${rig.zone.id.toUpperCase()}` });
  expect([await rig.run(0), rig.zone.size]).toEqual(["released", 2]);
});

test("a zone that can be read is cleaned, though it was given up", async () => {
  const rig = new PassRig([APP]);
  await rig.pass();
  rig.annotate({ "cfgate.io/forget-zone": rig.zone.id });
  rig.delete();
  expect([await rig.run(0), rig.zone.size]).toEqual(["released", 0]);
});

test("drift checks that the rate limit puts off for five minutes end Ready, until one gets through", async () => {
  const rig = new PassRig([APP]);
  await rig.pass();
  rig.intercept = () => failure(429, 971, "Slow down");
  await rig.run(350_000);
  expect([rig.ready?.status, await rig.pass()]).toMatchObject(["True", { report: { result: "deferred" } }]);
  await rig.run(70_000);
  expect(rig.ready).toMatchObject({ status: "False", reason: "RateLimited" });
  rig.intercept = (_request, serve) => serve();
  await rig.run(70_000);
  expect(rig.ready?.status).toBe("True");
});

test("what was read with a token goes when the last resource stops using it", async () => {
  const rig = new PassRig([APP]);
  const isCached = () => rig.client.zoneCache(rig.zone.id).listing !== undefined;
  await rig.pass();
  rig.clients.use("neighbour", [TOKEN]);
  rig.secret = { CLOUDFLARE_API_TOKEN: rig.model.addToken("rotated") };
  await rig.pass();
  expect(isCached()).toBe(true);
  rig.clients.use("neighbour", []);
  expect(isCached()).toBe(false);
});
