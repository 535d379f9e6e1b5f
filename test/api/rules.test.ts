import { expect, test } from "vitest";
import { checkSpec } from "../../src/api/rules.ts";
import { accepted, base, refused, specWith } from "./spec-cases.ts";

test.each(accepted)("accepts %s", (_name, changes) => {
  expect(checkSpec(specWith(changes))).toMatchObject({ ok: true });
});

test.each(refused)("refuses %s, with one problem", (_name, changes, path, message = "") => {
  const problem = { path, message: expect.stringContaining(message) };
  expect(checkSpec(specWith(changes))).toEqual({ ok: false, problems: [problem] });
});

test.each([[undefined], [null], ["text"], [[]]])("refuses a spec that is %j", (input) => {
  expect(checkSpec(input)).toMatchObject({ ok: false, problems: [{ path: "spec" }] });
});

test("a misspelt required field is reported with the right spelling", () => {
  expect(checkSpec(specWith({ zones: [{ nmae: "example.com" }] }))).toEqual({
    ok: false,
    problems: [
      { path: "spec.zones[0].nmae", message: 'unknown field "nmae"; expected one of name, id, proxied' },
      { path: "spec.zones[0].name", message: "Required value" },
    ],
  });
});

test("control characters in a field's name are escaped", () => {
  const result = checkSpec(specWith({ "\u001b[2J\n": 1 }));
  expect(result).toMatchObject({ problems: [{ path: String.raw`spec["\u001b[2J\n"]` }] });
});

test("null counts as absent, and the input is left as it was", () => {
  const input = { ...base, policy: null, source: null };
  expect(checkSpec(input)).toEqual({ ok: true, spec: { ...base, policy: "sync" } });
  expect(input).toEqual({ ...base, policy: null, source: null });
});

test("a YAML alias to its own parent is refused", () => {
  const input: Record<string, unknown> = { ...base };
  input.source = input;
  expect(checkSpec(input)).toMatchObject({ ok: false });
});
