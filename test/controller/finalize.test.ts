import { expect, test } from "vitest";
import { failure } from "../support/cloudflare/reply.ts";
import { hostnames, PassRig } from "./rig.ts";

const DELETED = { metadata: { deletionTimestamp: "2030-01-01T00:00:00Z" } };

test("the finalizer waits out the settle time, and then removes a write that landed late", async () => {
  const rig = new PassRig(hostnames(1));
  const delayed: (() => unknown)[] = [];
  rig.intercept = (request, serve) =>
    request.operation === "batch" && delayed.push(serve) === 1 ? failure(504, 10001, "Timeout") : serve();
  const began = Date.now();
  await rig.pass();
  rig.edit(DELETED);
  await rig.pass();
  expect(rig.ready?.reason).toBe("Settling");
  delayed[0]?.();
  expect(rig.zone.size).toBe(2);
  const outcome = await rig.run(130_000);
  expect([outcome, Date.now() - began, rig.zone.size]).toEqual(["released", 120_000, 0]);
});

test("a token that first worked during the deletion outlives its Secret", async () => {
  const rig = new PassRig(hostnames(1));
  await rig.pass();
  rig.edit(DELETED);
  rig.restart();
  rig.intercept = (request, serve) =>
    request.operation === "batch" && rig.batches.length === 2 ? failure(500, 10001, "Down") : serve();
  await rig.pass();
  rig.secret = undefined;
  await rig.nextPass();
  expect(rig.zone.size).toBe(0);
});

test.for([
  [500, 10001, "reported"],
  [408, 10001, "reported"],
  [429, 971, "reported"],
  [403, 9109, "released"],
] as const)(
  "with forget-zone, a listing that answers %i (%i) leaves the resource %s",
  async ([status, code, outcome]) => {
    const rig = new PassRig(hostnames(1));
    await rig.pass();
    rig.annotate({ "cfgate.io/forget-zone": rig.zone.id });
    rig.edit(DELETED);
    rig.intercept = ({ operation }, serve) => (operation === "list_records" ? failure(status, code, "No") : serve());
    expect(await rig.run(20_000)).toBe(outcome);
  },
);
