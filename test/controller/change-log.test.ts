import pino from "pino";
import { expect, test } from "vitest";
import { hostnames, PassRig } from "./rig.ts";

function logged(rig: PassRig) {
  const lines: { msg: string; hostname?: string; hostnames?: string[]; operations?: { previous?: object }[] }[] = [];
  rig.log = pino({}, { write: (line) => lines.push(JSON.parse(line)) });
  return (message: string) => lines.filter(({ msg }) => msg === message);
}

test("a few new names are logged with their records", async () => {
  const rig = new PassRig(hostnames(3));
  const lines = logged(rig);
  await rig.pass();
  expect(lines("writing").map(({ hostname }) => hostname)).toEqual(hostnames(3));
  expect(lines("publishing")).toEqual([]);
});

test("a large batch logs new names by the hundred, and still every record that it deletes", async () => {
  const rig = new PassRig(hostnames(250), { safety: { maxDeletions: 250 } }, { plan: "pro" });
  const lines = logged(rig);
  await rig.pass();
  expect(lines("publishing").map((line) => line.hostnames?.length)).toEqual([100, 100, 50]);
  expect(lines("publishing").flatMap((line) => line.hostnames)).toEqual(hostnames(250));
  expect(lines("writing")).toEqual([]);

  rig.want([]);
  await rig.run(5000);
  const deleted = lines("writing").filter(({ operations }) => operations?.every(({ previous }) => previous));
  expect(deleted.map(({ hostname }) => hostname)).toEqual(hostnames(250));
});
