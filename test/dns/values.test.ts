import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textOf } from "../../src/dns/character-strings.ts";
import { familyOf, hostnameOf, setKeyOf, setKeyOfRecord } from "../../src/dns/record-sets.ts";
import { type RecordType, TYPE_RULES } from "../../src/dns/record-types.ts";
import { sameValue } from "../../src/dns/records.ts";
import { parseTags, sameTags } from "../../src/dns/tags.ts";
import { holds } from "./seeded.ts";

const parse = (type: RecordType, text: string) => TYPE_RULES[type].parse(text);

test.for<[RecordType, string, string]>([
  ["MX", " 10\tMail.Example.NET. ", "10 mail.example.net"],
  ["MX", "0 mail.example.net", "0 mail.example.net"],
  ["MX", "0 .", "0 ."],
  ["MX", "010 münchen.example", "10 xn--mnchen-3ya.example"],
  ["SRV", "0 0 65535 SIP.example.net.", "0 0 65535 sip.example.net"],
  ["SRV", "0 0 0 .", "0 0 0 ."],
  ["CAA", "128 ISSUE letsencrypt.org", '128 issue "letsencrypt.org"'],
  ["CAA", '0 issuewild ";"', '0 issuewild ";"'],
  ["CAA", '0 issue "ca.example; account=1"', '0 issue "ca.example; account=1"'],
  ["NS", "NS1.Example.net.", "ns1.example.net"],
  ["TXT", "v=spf1 -all\r\n", '"v=spf1 -all"'],
  ["TXT", '"one" "two"', '"one" "two"'],
  ["TXT", '( "one"\r\n  "two" )', '"one" "two"'],
  ["TXT", String.raw`say "hi" \ bye`, String.raw`"say \"hi\" \\ bye"`],
  ["TXT", String.raw`"caf\195\169"`, '"café"'],
])("the %s value %j is %j", ([type, text, content]) => {
  expect(parse(type, text)).toBe(content);
});

test.for<[RecordType, string]>([
  ["MX", "mail.example.net"],
  ["MX", "10"],
  ["MX", "10 mail"],
  ["MX", "65536 mail.example.net"],
  ["MX", "-1 mail.example.net"],
  ["MX", "10 192.0.2.1"],
  ["MX", "10 *.example.net"],
  ["SRV", "10 5060 sip.example.net"],
  ["CAA", "issue letsencrypt.org"],
  ["CAA", '256 issue "a.example"'],
  ["CAA", '0 issue "a" "b"'],
  ["NS", "192.0.2.1"],
  ["CAA", "0 isue letsencrypt.org"],
  ["CAA", "0 issue “letsencrypt.org”"],
  ["CNAME", "192.0.2.1O"],
  ["CNAME", "192.0.2.l"],
  ["TXT", "“v=spf1 -all”"],
  ["TXT", "'v=spf1 -all'"],
  ["TXT", String.raw`v=DKIM1\; p=abc`],
  ["TXT", ""],
  ["TXT", '"unclosed'],
  ["TXT", "two\nlines"],
  ["TXT", String.raw`"\255"`],
])("%s refuses %j", ([type, text]) => {
  expect(parse(type, text)).toBeUndefined();
});

describe("what is written reads back the same", () => {
  const short = fc.nat(0xffff);
  const host = fc.oneof(
    fc.constant("."),
    fc.tuple(fc.mixedCase(fc.domain()), fc.constantFrom("", ".")).map((parts) => parts.join("")),
  );
  const character = fc.constantFrom("a", "Z", "7", " ", '"', "\\", ";", "\t", "é", "語", "😀");
  const texts = fc.string({ unit: character, maxLength: 700, size: "max" }).map((text) => `x${text}x`);
  const words = (...parts: fc.Arbitrary<unknown>[]) => fc.tuple(...parts).map((each) => each.join(" "));

  test.for<[RecordType, fc.Arbitrary<string>]>([
    ["MX", words(short, host)],
    ["SRV", words(short, short, short, host)],
    ["CAA", words(fc.constantFrom(0, 128), fc.constantFrom("issue", "IODEF"), texts)],
    ["NS", host.filter((name) => name !== ".")],
    ["TXT", texts],
  ])("%s", ([type, typed]) => {
    const { toFields, fromFields } = TYPE_RULES[type];
    holds(
      fc.property(typed, (text) => {
        const content = parse(type, text) ?? "refused";
        expect([fromFields(toFields(content)), parse(type, content)]).toEqual([content, content]);
      }),
    );
  });

  test("a text keeps its characters, in strings of 255 bytes at most", () => {
    holds(
      fc.property(texts, (text) => {
        const content = parse("TXT", text) ?? "";
        expect(textOf(content)).toBe(text);
        for (const [part] of content.matchAll(/"(?:[^"\\]|\\.)*"/g)) expect(Buffer.byteLength(part)).toBeLessThan(258);
      }),
    );
  });

  test("a text is the same whether it is listed bare, split elsewhere or with its bytes escaped", () => {
    holds(
      fc.property(texts, fc.nat(), (text, cut) => {
        const bytes = [...Buffer.from(text)].map((byte) => `\\${String(byte).padStart(3, "0")}`);
        const at = cut % bytes.length;
        const written = { type: "TXT", name: "example.com", content: parse("TXT", text) ?? "" };
        for (const content of [text, `"${bytes.slice(0, at).join("")}" "${bytes.slice(at).join("")}"`]) {
          expect(sameValue({ type: "TXT", content }, written)).toBe(true);
          expect(setKeyOfRecord({ ...written, content })).toBe(setKeyOfRecord(written));
        }
      }),
    );
  });

  test.for<[RecordType, object, string]>([
    ["MX", { priority: 0, content: "" }, "0 ."],
    ["MX", { priority: 5, content: "Mail.Example.net." }, "5 mail.example.net"],
    ["SRV", { priority: 1, content: "2 443 a.example.net." }, "1 2 443 a.example.net"],
    ["CAA", { content: "128 issue ca.example" }, '128 issue "ca.example"'],
  ])("%s listed as %j", ([type, fields, content]) => {
    expect(TYPE_RULES[type].fromFields(fields)).toBe(content);
  });
});

test.for([
  ["v=spf1 -all", "V=SPF1 mx ~all", true],
  ["v=DMARC1; p=none", "v = DMARC1;p=reject", true],
  ["v=DKIM1; p=a", "v=DKIM1; p=b", true],
  ["v=spf1 -all", "v=spf10 -all", false],
  ["token=a", "token=A", false],
] as const)("the texts %j and %j are one record set: %s", ([a, b, isSame]) => {
  const key = setKeyOf("example.com", "TXT", a);
  expect([key === setKeyOf("example.com", "TXT", b), hostnameOf(key), familyOf(key)]).toEqual([
    isSame,
    "example.com",
    "TXT",
  ]);
});

test("tags are trimmed, sorted and compared as Cloudflare lists them", () => {
  expect(parseTags([" team : web ", "env:", "Team:web"]).value).toEqual(["Team:web", "env:"]);
  expect([sameTags(["Team:web", "env:"], ["env", "team:web"]), sameTags(["a:b"], ["a:B"])]).toEqual([true, false]);
  expect(parseTags(["web"]).error).toContain("write name:value");
  expect(parseTags(Array.from({ length: 21 }, (_, index) => `n:${index}`)).error).toContain("can have 20");
});
