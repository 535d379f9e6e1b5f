import { expect, test } from "vitest";
import { hostnames, Manifests } from "../support/manifests.ts";
import { faults, load, yaml } from "./input.ts";

const make = new Manifests("web");
const SMALL = { heapMib: 45 };
const routes = (count, names) => Array.from({ length: count }, (_, i) => make.route(`r${i}`, hostnames(names)));
const list = yaml({ kind: "List", items: routes(200, 1) });
const aliases = `kind: Job\na: &a ${"x".repeat(5000)}\nb: [${"*a,".repeat(50)}]`;

test.each([
  ["a long List", list, /document is too large for Node's heap of 45 MiB.*--max-old-space-size.*separate documents/],
  ["aliases that grow", aliases, /document is too large/],
  ["many names", yaml(...routes(50, 16)), /too many objects and names.*--max-old-space-size/],
])("%s is refused under a small heap only", (_, text, expected) => {
  expect(faults(text, SMALL)).toEqual([expect.stringMatching(expected)]);
  expect(faults(text)).toEqual([]);
});

test("a List that is too large fits as separate documents", () => {
  expect(load(yaml(...routes(200, 1)), SMALL).view.HTTPRoute.size).toBe(200);
});

test("in a folder, a document that is too large is skipped unless it holds a kind that cfdns reads", () => {
  const options = { ...SMALL, inFolder: true };
  expect(load(JSON.stringify({ panels: hostnames(9000) }), options).skipped.paths[0].reason).toBe("size");
  expect(faults(list, options)).toEqual([expect.stringContaining("too large")]);
});
