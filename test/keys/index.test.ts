import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import * as keys from "../../src/keys/index.ts";

const { extractOutdated, filter, merge, mergeAnnotationsTracked } = keys;
const TRACKING = "cfgate.io/last-applied-annotations";

test("the entry exports four functions and nothing else", () => {
  expect(Object.keys(keys).sort()).toEqual(["extractOutdated", "filter", "merge", "mergeAnnotationsTracked"]);
});

test("filter drops each reserved key with one info line", () => {
  const info = vi.fn();
  expect(filter({ info }, "label", { a: "1", b: "2", c: "3" }, (key) => key !== "b")).toEqual({ b: "2" });
  expect(info.mock.calls).toEqual([
    [{ key: "a" }, "ignoring a reserved label key"],
    [{ key: "c" }, "ignoring a reserved label key"],
  ]);
});

test("merge lets additions win, in a new map", () => {
  const base = Object.freeze({ a: "1", b: "2" });
  expect(merge(base, Object.freeze({ b: "3" }))).toEqual({ a: "1", b: "3" });
  expect(merge(base, undefined)).not.toBe(base);
});

describe("mergeAnnotationsTracked", () => {
  test("records the additions alone, in place of the last record", () => {
    expect(mergeAnnotationsTracked({ theirs: "x", [TRACKING]: '{"old":"1"}' }, { b: "2", a: "1" })).toEqual({
      theirs: "x",
      a: "1",
      b: "2",
      [TRACKING]: '{"a":"1","b":"2"}',
    });
  });

  // The right column is the output of Go 1.26's json.Marshal.
  test.each([
    ["integer-like keys", { 10: "a", 9: "b", a: "d", B: "c" }, '{"10":"a","9":"b","B":"c","a":"d"}'],
    [
      "HTML and line separators",
      { k: '<a href="x">&\\/\u2028\u2029' },
      String.raw`{"k":"\u003ca href=\"x\"\u003e\u0026\\/\u2028\u2029"}`,
    ],
    ["control characters", { k: "\b\f\n\r\t\x00\x1f\x7f" }, '{"k":"\\b\\f\\n\\r\\t\\u0000\\u001f\x7f"}'],
    ["keys in UTF-8 order", { "😀": "é", "～": "😀" }, '{"～":"😀","😀":"é"}'],
    ["an empty map", {}, "{}"],
  ])("writes %s as Go does", (_name, additions, json) => {
    expect(mergeAnnotationsTracked({}, additions, "mine").mine).toBe(json);
  });
});

describe("extractOutdated", () => {
  test.each([[undefined], [{}], [{ [TRACKING]: "null" }], [{ [TRACKING]: "{}" }]])(
    "finds nothing in %j",
    (existing) => {
      expect(extractOutdated({}, existing)).toEqual({});
    },
  );

  test.each(["", "{", "[]", '"text"', "1", "false", '{"a":1}', '{"a":null}'])(
    "throws on %j, naming the key",
    (json) => {
      expect(() => extractOutdated({}, { "example.com/mine": json }, "example.com/mine")).toThrow("example.com/mine");
    },
  );

  test("returns exactly the tracked entries that left the spec", () => {
    const key = fc.oneof(fc.constantFrom("a", "b", "1", "__proto__", "constructor", "toString"), fc.string());
    const map = fc.array(fc.tuple(key, fc.string({ unit: "binary" }))).map((entries) => Object.fromEntries(entries));
    const property = fc.property(map, map, map, (theirs, before, after) => {
      const outdated = extractOutdated(after, mergeAnnotationsTracked(theirs, before));
      const dropped = Object.entries(before).filter(([name]) => !Object.keys(after).includes(name));
      expect(new Map(Object.entries(outdated))).toEqual(new Map(dropped));
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each(["__proto__", "constructor"])("%s is a key like any other", (key) => {
  const map = { [key]: "x" };
  expect(Object.entries(filter({ info() {} }, "label", map, () => false))).toEqual([[key, "x"]]);
  expect(Object.entries(merge({}, map))).toEqual([[key, "x"]]);
  expect(Object.entries(mergeAnnotationsTracked({}, {}, key))).toEqual([[key, "{}"]]);
  expect(extractOutdated({}, {}, key)).toEqual({});
});
