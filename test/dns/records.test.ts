import fc from "fast-check";
import { expect, test } from "vitest";
import { TYPE_RULES } from "../../src/dns/record-types.ts";
import { compareAge, parseTarget, uniteTargets } from "../../src/dns/records.ts";
import { record } from "../ownership/records.ts";
import { holds } from "./seeded.ts";

test.for([
  ["192.0.2.1", "A", "192.0.2.1"],
  [" 192.0.2.1\r\n", "A", "192.0.2.1"],
  ["2001:0DB8:0000:0000:0000:0000:0000:0001", "AAAA", "2001:db8::1"],
  ["2001:db8:0:0:1:0:0:1", "AAAA", "2001:db8::1:0:0:1"],
  ["2001:0:0:1:0:0:0:1", "AAAA", "2001:0:0:1::1"],
  ["2001:db8::1:1:1:1:1", "AAAA", "2001:db8:0:1:1:1:1:1"],
  ["LB.Example.NET.", "CNAME", "lb.example.net"],
  ["192.0.2.1.example.net", "CNAME", "192.0.2.1.example.net"],
  ["_x.example.net", "CNAME", "_x.example.net"],
  ["bücher.example.net", "CNAME", "xn--bcher-kva.example.net"],
] as const)("the target %j is %s %s", ([text, type, content]) => {
  expect(parseTarget(text).value).toMatchObject({ type, content });
});

test.for([
  "",
  "192.0.2",
  "192.0.2.256",
  "192.0.2.01",
  "0xc0.0.2.1",
  "3221225985",
  "192.0.2.1:80",
  "192.0.2.0/24",
  "[2001:db8::1]",
  "2001:db8::1::2",
  "2001:db8::00001",
  "::ffff:192.0.2.01",
  "::ffff:0xc0.0.2.1",
  "fe80::1%eth0",
  "*.example.net",
  "https://lb.example.net",
])("%j is refused as a target, and not taken for a name or another address", (text) => {
  expect(parseTarget(text).error).toBe(`"${text}" is not an IPv4 address, an IPv6 address or a DNS name`);
});

test.for([
  ...["10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "127.0.0.1", "169.254.0.1"].map((a) => [a, true]),
  ...["::1", "fe80::1", "fc00::1", "FD12::1"].map((address) => [address, true]),
  ["100.64.0.1", true],
  ...["172.15.255.255", "172.32.0.1", "100.128.0.1", "192.0.2.1", "2001:db8::1", "localhost"].map((a) => [a, false]),
])("%s is out of the proxy's reach: %s", ([text, isRefused]) => {
  const { type = "A", content = "" } = parseTarget(String(text)).value ?? {};
  const refusal = (proxied: boolean) =>
    TYPE_RULES[type].refusal({ type, name: "example.com", content, proxied, ttl: 1 });
  expect([refusal(true) !== undefined, refusal(false)]).toEqual([isRefused, undefined]);
});

test("an IPv6 address has one normal form, whether a person or Cloudflare spells it", () => {
  holds(
    fc.property(fc.ipV6(), (text) => {
      const content = parseTarget(text.toUpperCase()).value?.content ?? "refused";
      expect(content).toBe(TYPE_RULES.AAAA.fromFields({ content: text }));
      expect(parseTarget(content).value?.content).toBe(content);
    }),
  );
});

test.for([
  [["2001:db8::1", "192.0.2.2", "lb.example.net", "192.0.2.1", "2001:DB8:0::1"], "192.0.2.1 192.0.2.2 2001:db8::1"],
  [["b.example.net", "a.example.net"], "a.example.net"],
] as const)("%j unite, in either order, into %s", ([texts, expected]) => {
  for (const order of [texts, texts.toReversed()]) {
    const united = uniteTargets(order.flatMap((text) => parseTarget(text).value ?? []));
    expect(united.map(({ content }) => content).join(" ")).toBe(expected);
  }
});

test("records are ordered by age to the microsecond, then by ID", () => {
  const oldestFirst = [
    ["z", "2024-01-01T00:00:00Z"],
    ["y", "2024-01-01T00:00:00.000001Z"],
    ["x", "2024-01-01T00:00:00.000002Z"],
    ["a", "2024-01-01T00:00:00.5Z"],
    ["b", "2024-01-01T00:00:00.500000Z"],
    ["0", "2024-01-01T00:00:01Z"],
  ].map(([id, createdOn]) => record({ id, createdOn }));
  expect(oldestFirst.toReversed().sort(compareAge)).toEqual(oldestFirst);
});
