import fc from "fast-check";
import { expect, test } from "vitest";
import { isDeep, normalName, parseDomain, parseGatewayHostname, parseName, zoneOf } from "../../src/dns/names.ts";
import { holds } from "./seeded.ts";

const LONGEST = `${`${"a".repeat(63)}.`.repeat(3)}${"a".repeat(61)}`;

test.for([
  ["App.Example.COM", "app.example.com"],
  ["app.example.com.", "app.example.com"],
  [" \tapp.example.com\r\n", "app.example.com"],
  ["*.Example.com.", "*.example.com"],
  ["_dmarc.example.com", "_dmarc.example.com"],
  ["1.example.com", "1.example.com"],
  ["Bücher.example.com", "xn--bcher-kva.example.com"],
  ["bu\u0308cher.example.com", "xn--bcher-kva.example.com"],
  ["*.bücher.example.com.", "*.xn--bcher-kva.example.com"],
  ["XN--BCHER-KVA.example.com", "xn--bcher-kva.example.com"],
  ["straße.example.com", "xn--strae-oqa.example.com"],
  ["ａｐｐ。example。com。", "app.example.com"],
  [`${LONGEST}.`, LONGEST],
] as const)("the name %j is read as %s", ([text, value]) => {
  expect(parseName(text)).toEqual({ value });
});

test.for([
  "",
  ".",
  "*",
  ".example.com",
  "app..example.com",
  "app.example.com..",
  "my app.example.com",
  "https://app.example.com",
  "app.example.com:443",
  "bücher.example.com/path",
  "bücher%2eexample.com",
  "me@example.com",
  "a.*.example.com",
  "*app.example.com",
  "192.0.2.1",
  `${"a".repeat(64)}.example.com`,
])("%j is refused as a name, with the value and an example", (text) => {
  expect(parseName(text).error).toContain(`"${text}" is not a DNS name`);
  expect(parseName(text).error).toContain("app.example.com");
});

test.for([
  ["one character over", `${LONGEST}a`],
  ["over only as punycode", `${"ü.".repeat(40)}example.com`],
  [
    "as long as an annotation can be",
    Array.from({ length: 80_000 }, (_, i) => String.fromCodePoint(0x4e00 + (i % 20_000))).join(""),
  ],
] as const)("a name that is %s is refused in a short message", ([, text]) => {
  expect(parseName(text).error).toMatch(/^.{1,130} is longer than 253 characters$/);
});

test("text far past the limit is not put through punycode", () => {
  const text = "ü".repeat(5000);
  expect(normalName(text)).toBe(text);
});

test.for(["_x.example.com", "a_b.example.com", "-a.example.com", "a-.example.com"])(
  "%s is a record's name but not a Gateway API hostname",
  (text) => {
    expect(parseName(text)).toEqual({ value: text });
    expect(parseGatewayHostname(text).error).toContain("not a Gateway API hostname");
  },
);

test("a wildcard can be a Gateway API hostname but not a zone or a target", () => {
  expect(parseGatewayHostname("*.example.com")).toEqual({ value: "*.example.com" });
  expect(parseDomain("*.example.com").error).toContain("wildcard");
});

test("whatever is typed, a name that is accepted is plain ASCII and reads as itself", () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from("aZ9-_.*.üß。İ\u200b 例")), maxLength: 8 });
  holds(
    fc.property(text, (typed) => {
      const { value } = parseName(`${typed}.example.com`);
      fc.pre(value !== undefined);
      expect(value).toMatch(/^[a-z0-9_.*-]+$/);
      expect(parseName(value)).toEqual({ value });
    }),
  );
});

test.for([
  ["example.com", "example.com"],
  ["app.example.com", "example.com"],
  ["dev.example.com", "dev.example.com"],
  ["*.dev.example.com", "dev.example.com"],
  ["mydev.example.com", "example.com"],
  ["notexample.com", undefined],
  ["example.com.example.net", undefined],
] as const)("%s goes to the most specific zone by whole labels: %s", ([name, zone]) => {
  expect(zoneOf(name, ["example.com", "dev.example.com"])).toBe(zone);
  expect(zoneOf(name, ["dev.example.com", "example.com"])).toBe(zone);
});

test.for([
  ["example.com", false],
  ["app.example.com", false],
  ["*.example.com", false],
  ["a.b.example.com", true],
  ["*.b.example.com", true],
] as const)("%s is more than one label below its zone: %s", ([name, deep]) => {
  expect(isDeep(name, "example.com")).toBe(deep);
});
