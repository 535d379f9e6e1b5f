import { expect, test } from "vitest";
import { failure } from "../support/cloudflare/reply.ts";
import { PassRig } from "./rig.ts";

const API = "api.team.example.com";

test.for([
  ["pending", true, /which is pending, is active/],
  ["active", false, /known to be active, which needs Zone Read/],
] as const)(
  "a name does not leave for a %s zone whose ID is stated, with a lookup: %s",
  async ([status, mayLookUp, why]) => {
    const rig = new PassRig([API]);
    const child = rig.model.addZone("team.example.com", { status });
    await rig.pass();
    if (!mayLookUp)
      rig.intercept = ({ operation }, serve) => (operation === "list_zones" ? failure(403, 9109, "No") : serve());
    rig.editSpec({
      zones: [
        { name: "example.com", id: rig.zone.id },
        { name: child.name, id: child.id },
      ],
    });
    await rig.run(130_000);
    expect([rig.zone.hostnames, child.hostnames, rig.ready?.message]).toEqual([
      [API],
      [API],
      expect.stringMatching(why),
    ]);
    rig.intercept = (_request, serve) => serve();
    child.status = "active";
    await rig.run(400_000);
    expect([rig.zone.hostnames, rig.ready?.status]).toEqual([[], "True"]);
  },
);

test("a zone whose ID is stated is not looked up while no name can move to it", async () => {
  const rig = new PassRig([API]);
  rig.editSpec({ zones: [{ name: "example.com", id: rig.zone.id }] });
  await rig.run(130_000);
  expect([rig.zone.hostnames, rig.requests.filter(({ operation }) => operation === "list_zones")]).toEqual([[API], []]);
});
