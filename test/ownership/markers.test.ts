import fc from "fast-check";
import { expect, test } from "vitest";
import { formatClaim, formatComment, readClaim, readComment } from "../../src/ownership/markers.ts";
import { holds } from "../dns/seeded.ts";
import { OPERATION, THEM, US } from "./records.ts";

const OWNER = `cfgate/owner=${US}`;
const CLAIM = `heritage=cfgate,${OWNER},cfgate/resource=CloudflareDNS/infra/dns`;

test("a comment is exactly the Free plan's 100 characters", () => {
  expect(formatComment(US, OPERATION)).toBe(`${OWNER},op=${OPERATION}`);
  expect(formatComment(US, OPERATION)).toHaveLength(100);
});

test("a claim is written quoted", () => {
  expect(formatClaim(US, "infra", "dns")).toBe(`"${CLAIM}"`);
});

test.for([
  [`${OWNER},op=${OPERATION}`, OPERATION],
  [`${OWNER},op=-_-_-_-_-_`, "-_-_-_-_-_"],
  [OWNER, undefined],
  [`heritage=cfgate,${OWNER}`, undefined],
  [`heritage=cfgate,${OWNER},op=${OPERATION}`, OPERATION],
] as const)("the comment %j names its owner", ([comment, operationId]) => {
  expect(readComment(comment)).toEqual({ kind: "owner", ownerId: US, operationId });
});

test.for([
  "cfgate/owner=",
  "heritage=cfgate",
  `${OWNER},${OWNER}`,
  `${OWNER},cfgate/owner=${THEM}`,
  `${OWNER},op=`,
  `${OWNER},op=${OPERATION},op=${OPERATION}`,
  `${OWNER}\n`,
  `${OWNER} do not touch`,
  `was ${OWNER}`,
  OWNER.toUpperCase(),
])("the comment %j is malformed", (comment) => {
  expect(readComment(comment)).toEqual({ kind: "malformed" });
});

test.for(["", "the shop's front door", "managed by cfgate"])("the comment %j is no marker", (comment) => {
  expect(readComment(comment)).toEqual({ kind: "none" });
});

test("a claim reads the same bare, quoted or split anywhere", () => {
  const expected = { kind: "owner", ownerId: US, resource: "CloudflareDNS/infra/dns" };
  expect(readClaim(CLAIM)).toEqual(expected);
  holds(
    fc.property(fc.array(fc.nat(CLAIM.length), { maxLength: 3 }), fc.constantFrom(" ", ""), (cuts, gap) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      expect(readClaim(edges.map((edge, i) => `"${CLAIM.slice(edge, edges[i + 1])}"`).join(gap))).toEqual(expected);
    }),
  );
});

test.for([
  `"${CLAIM}`,
  `"${CLAIM}" "${CLAIM}"`,
  `${CLAIM},cfgate/owner=${THEM}`,
  `heritage=cfgate,cfgate/owner=${THEM},${OWNER}`,
  `heritage=other,${OWNER}`,
  OWNER,
  "heritage=cfgate,cfgate/resource=CloudflareDNS/infra/dns",
])("the claim %j is malformed", (content) => {
  expect(readClaim(content)).toEqual({ kind: "malformed" });
});
