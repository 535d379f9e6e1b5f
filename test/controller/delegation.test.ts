// Nothing is written at or below an NS record.
import { expect, test } from "vitest";
import { PassRig } from "./rig.ts";

const NAME = "api.team.example.com";
const DELEGATION = { type: "NS", name: "team.example.com", content: "ns.example.net" };

test("a retained name gets its claim back only once it is not delegated", async () => {
  const rig = new PassRig([NAME], { policy: "upsert-only" });
  const claims = () => rig.zone.at(`_cfgate.${NAME}`);
  await rig.pass();
  rig.want([]);
  rig.zone.remove(claims()[0]?.id ?? "");
  const delegation = rig.zone.add(DELEGATION);
  await rig.run(70_000);
  expect(claims()).toHaveLength(0);

  rig.zone.remove(delegation.id);
  await rig.run(70_000);
  expect(claims()).toHaveLength(1);
});
