import { expect, test } from "vitest";
import { PassRig } from "./rig.ts";

const APP = "app.example.com";

test("an adopted record that the policy retains gets our marker, once", async () => {
  const rig = new PassRig([APP], { policy: "upsert-only", externalTarget: { type: "AAAA", value: "2001:db8::1" } });
  rig.zone.add({ type: "A", name: APP, content: "192.0.2.1", proxied: true, comment: "made by hand" });
  rig.annotate({ "cfgate.io/adopt-existing": "true" });
  await rig.run(600_000);

  const marker = expect.stringMatching(/^cfgate\/owner=/);
  expect(rig.zone.at(APP)).toMatchObject([
    { content: "192.0.2.1", comment: marker },
    { content: "2001:db8::1", comment: marker },
  ]);
  expect([rig.batches.length, rig.ready?.status]).toEqual([1, "True"]);
});

async function adopting(proxied: boolean, spec: object, annotations = {}) {
  const rig = new PassRig([], { externalTarget: { type: "A", value: "192.0.2.1" }, ...spec });
  rig.route("dns", APP, { annotations });
  rig.zone.add({ type: "A", name: APP, content: "192.0.2.1", proxied });
  rig.annotate({ "cfgate.io/adopt-existing": APP });
  await rig.run(1000);
  return rig;
}

test.for<[boolean, object]>([
  [false, {}],
  [false, { defaults: { proxied: true } }],
  [true, { defaults: { proxied: false } }],
])("a record with proxied %s is not adopted where %j would switch that", async ([proxied, spec]) => {
  const rig = await adopting(proxied, spec);
  const error = expect.stringContaining(`state proxied: ${proxied}, and to switch it, proxied: ${!proxied}`);
  expect([rig.batches, rig.status.records]).toMatchObject([[], [{ status: "Failed", error }]]);
});

test.for<[string, object, object?]>([
  ["the zone", { zones: [{ name: "example.com", proxied: true }] }],
  ["an entry", { source: { explicit: [{ hostname: APP, proxied: true }] } }],
  ["an annotation", {}, { "cfgate.io/cloudflare-proxied": "true" }],
])("adoption switches the proxy where %s states it", async ([, spec, annotations]) => {
  const rig = await adopting(false, spec, annotations);
  expect([rig.zone.at(APP), rig.ready?.status]).toMatchObject([[{ proxied: true }], "True"]);
});
