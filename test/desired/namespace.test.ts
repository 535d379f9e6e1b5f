import { describe, expect, test } from "vitest";
import { desiredRecords } from "../../src/desired/desired-set.ts";
import { address, claim, marked, US } from "../ownership/records.ts";
import { changesOf, inputOf } from "../plan/planning.ts";
import {
  APP,
  desire,
  dnsEndpoint,
  type Fields,
  ingress,
  type Manifest,
  outcome,
  reading,
  service,
} from "../sources/objects.ts";

const custom = { allowCustomTarget: true };
const SPEC = { ...reading({ ingresses: custom, services: custom, dnsEndpoints: {} }), defaults: { proxied: false } };

function records(objects: Manifest[], spec: Fields = SPEC) {
  const set = desire(spec, objects).resolve(APP);
  return set.state === "present"
    ? desiredRecords(set).map(({ content, ttl }) => `${content} ${ttl}`)
    : set.hold?.status;
}

describe("a stated target", () => {
  const stating = (target: string, day: number, more = {}) =>
    ingress({ day, addresses: ["10.0.0.5"], annotations: { "cfgate.io/target": target, ...more } });
  const solver = (day: number, addresses = ["10.0.0.5"]) => ingress({ name: "solver", day, addresses });

  test.for<[string, Manifest[], unknown]>([
    ["gains no address from a newer Ingress", [stating("192.0.2.9", 1), solver(2)], ["192.0.2.9 1"]],
    ["is not replaced by an older one", [stating("edge.example.net", 2), solver(1)], ["edge.example.net 1"]],
    ["is not replaced by an older Service", [stating("192.0.2.9", 2), service()], ["192.0.2.9 1"]],
    ["of a DNSEndpoint beats an older Ingress", [dnsEndpoint([{}], { day: 2 }), solver(1)], ["192.0.2.1 1"]],
    ["that is mistyped gives the name to no load balancer", [stating("192.0.2.999", 2), solver(1)], "Failed"],
    [
      "beside a mistyped TTL does not either",
      [stating("192.0.2.9", 2, { "cfgate.io/ttl": "soon" }), solver(1)],
      "Failed",
    ],
    [
      "unites with another",
      [stating("192.0.2.9", 1), ingress({ name: "b", annotations: { "cfgate.io/target": "192.0.2.8" } }), solver(1)],
      ["192.0.2.8 1", "192.0.2.9 1"],
    ],
  ])("%s", ([, objects, expected]) => {
    expect(records(objects)).toEqual(expected);
  });

  test("that fails does not stop a name that is published for a valid object", () => {
    const published = { [APP]: { kind: "Ingress", name: "solver" } };
    expect(outcome(desire(SPEC, [stating("192.0.2.999", 2), solver(1)], { published }))).toBe("10.0.0.5 direct 1");
  });
});

describe("a DNSEndpoint's address", () => {
  const [a, aaaa] = [{ recordTTL: 120 }, { recordType: "AAAA", targets: ["2001:db8::1"], recordTTL: 600 }];
  const four = dnsEndpoint([a], { name: "four" });
  const six = (item = {}) => dnsEndpoint([{ ...aaaa, ...item }], { name: "six", day: 2 });
  const BOTH = ["192.0.2.1 120", "2001:db8::1 600"];

  test.for<[string, Manifest[], unknown]>([
    ["stands beside the other family of another", [four, six()], BOTH],
    ["has its own TTL within one object", [dnsEndpoint([a, aaaa])], BOTH],
    ["does not take the other family's TTL", [four, six({ recordTTL: 0 })], ["192.0.2.1 120", "2001:db8::1 1"]],
    [
      "stands beside an Ingress's other family",
      [ingress({ addresses: ["192.0.2.7", "2001:db8::7"] }), six()],
      ["192.0.2.7 1", "2001:db8::1 600"],
    ],
    [
      "keeps its TTL beside an older Ingress that states one",
      [ingress({ addresses: ["192.0.2.7"], annotations: { "cfgate.io/ttl": "300" } }), six()],
      ["192.0.2.7 300", "2001:db8::1 600"],
    ],
    ["beats a newer one of its own family", [four, six(), dnsEndpoint([{ targets: ["192.0.2.9"] }], { day: 3 })], BOTH],
    ["beats a load balancer's hostname", [ingress({ addresses: ["lb.example.net"] }), six()], ["2001:db8::1 600"]],
    [
      "gives way to an older CNAME",
      [dnsEndpoint([{ recordType: "CNAME", targets: ["a.example.net"] }]), six({ recordTTL: 0 })],
      ["a.example.net 1"],
    ],
    ["is published beside an Ingress with no address", [ingress({ addresses: [] }), six()], ["2001:db8::1 600"]],
    ["fails the name with a TTL that is out of range", [four, six({ recordTTL: 5 })], "Failed"],
  ])("%s", ([, objects, expected]) => {
    expect(records(objects)).toEqual(expected);
  });

  test("stands beside the resource's own target, and neither is warned", () => {
    const spec = { ...SPEC, externalTarget: { type: "A", value: "192.0.2.7" } };
    expect(records([ingress(), six()], spec)).toEqual(["192.0.2.7 1", "2001:db8::1 600"]);
    expect(desire(SPEC, [four, six()]).warnings).toEqual([]);
  });

  test("stays as it is while its object fails, whatever the other family does", () => {
    const zone = [
      marked(US, { ...address("192.0.2.9"), proxied: false, ttl: 120 }),
      marked(US, { type: "AAAA", content: "2001:db8::1", proxied: false, ttl: 600 }),
      claim(US),
    ];
    const changes = changesOf(inputOf(zone, { spec: SPEC, objects: [four, six({ targets: ["2001:db8::g"] })] }));
    expect(changes.flatMap(({ operations }) => operations)).toMatchObject([
      { verb: "update", next: { content: "192.0.2.1" } },
    ]);
  });
});
