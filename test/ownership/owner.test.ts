import { expect, test } from "vitest";
import { ownerIdOf, prefixOf } from "../../src/ownership/owner.ts";
import { resource } from "../sources/objects.ts";
import { THEM, US } from "./records.ts";

const withPrefix = (prefix: string) => resource({ ownership: { txtRecord: { prefix } } });

test("the owner is the installation's UID and the resource's", () => {
  expect(ownerIdOf(resource(), "installation")).toBe(`installation/${resource().metadata.uid}`);
});

test("the saved owner and prefix win", () => {
  const saved = { ...withPrefix("_new"), status: { ownerId: US, ownershipPrefix: "_old" } };
  expect([ownerIdOf(saved, "reinstalled"), prefixOf(saved).value]).toEqual([US, "_old"]);
});

test("a status copied from another resource is discarded", () => {
  const copy = { ...withPrefix("_new"), status: { ownerId: THEM, ownershipPrefix: "_old" } };
  expect([ownerIdOf(copy, "here"), prefixOf(copy).value]).toEqual([`here/${copy.metadata.uid}`, "_new"]);
});

test.for([
  ["", "_cfgate"],
  [" ", "_cfgate"],
  ["_Owner.", "_owner"],
  ["_a.b", "_a.b"],
] as const)("the prefix %j means %s", ([prefix, value]) => {
  expect(prefixOf(withPrefix(prefix))).toEqual({ value });
});

test.for(["*", ".", "a b", "a..b", "a/b"])("the prefix %j is refused", (prefix) => {
  expect(prefixOf(withPrefix(prefix)).error).toContain(`prefix "${prefix}" must be DNS labels`);
});
