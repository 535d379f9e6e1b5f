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

test("a delegation that slips between the pages of a listing still blocks the name", async () => {
  const rig = new PassRig([NAME]);
  rig.model.maxRecordsPerPage = 2;
  const address = (name: string) => rig.zone.add({ type: "A", name: `${name}.example.com`, content: "192.0.2.1" });
  for (const name of ["a", "b"]) address(name);
  rig.zone.add(DELEGATION);
  address("z");
  rig.intercept = (request, serve) => {
    const isShifted = request.operation === "list_records" && !request.filter && request.page === 2;
    if (!isShifted) return serve();
    const { id } = rig.zone.at("a.example.com")[0] ?? {};
    rig.zone.remove(id ?? "");
    const reply = serve();
    address("a");
    return reply;
  };
  await rig.pass();
  expect([rig.batches, rig.ready?.message]).toEqual([[], expect.stringContaining("team.example.com is delegated")]);
});

test.for(["name", "delegation"])("while reads lag, a new %s still blocks the other of the two", async (first) => {
  const source = { records: [{ hostname: DELEGATION.name, type: "NS", values: [DELEGATION.content] }] };
  const rig = new PassRig([]);
  const steps = [() => rig.want([NAME]), () => rig.editSpec({ source })];
  rig.lagReads(5000);
  for (const step of first === "name" ? steps : steps.reverse()) {
    step();
    await rig.run(100);
  }
  await rig.run(70_000);
  expect(rig.zone.records.map(({ type }) => type === "NS")).toEqual(first === "name" ? [false, false] : [true]);
  expect(rig.status.records?.map(({ status }) => status)).toEqual(["Failed", "Synced"]);
});

test("a restored name and a new delegation over it are not both sent", async () => {
  const rig = new PassRig([NAME]).keepBackups();
  await rig.pass();
  rig.want([]);
  await rig.run(1000);
  const sentBefore = rig.batches.length;
  rig.editSpec({ source: { records: [{ hostname: DELEGATION.name, type: "NS", values: [DELEGATION.content] }] } });
  rig.annotate({ "cfgate.io/restore": "1" });
  await rig.run(70_000);
  expect([rig.batches.length - sentBefore, rig.zone.records.map(({ type }) => type)]).toEqual([1, ["NS"]]);
  expect(rig.ready?.message).toContain("team.example.com is delegated");
});
