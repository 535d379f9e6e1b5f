import { expect, test } from "vitest";
import { auditBatch } from "./batch-audit.ts";
import { CloudflareModel } from "./cloudflare/model.ts";
import type { Batch } from "./cloudflare/zone.ts";
import { Manifests } from "./manifests.ts";

const zone = new CloudflareModel().addZone("example.com");
const record = { type: "A", name: "app.example.com", content: "192.0.2.1", comment: "cfgate/owner=us,op=saved" };
const claim = { type: "TXT", name: "_cfgate.app.example.com", content: '"heritage=cfgate,cfgate/owner=us"' };
const ours = [zone.add(record), zone.add(claim)];
const theirs = zone.add({ ...record, content: "192.0.2.2", comment: "cfgate/owner=usurper" });

function broken(batch: Batch, annotations = {}) {
  const pendingWrites = [{ zoneId: zone.id, hostname: record.name, type: "A", operationId: "saved" }];
  const status = { ownerId: "us", ownershipPrefix: "_cfgate", pendingWrites };
  const dns = { ...new Manifests("test").dns({}, { annotations }), status };
  return auditBatch(batch, zone, [dns]).map(({ invariant }) => invariant);
}

test("an announced write to one's own record and its claim passes", () => {
  expect(broken({ deletes: ours, posts: [record, claim] })).toEqual([]);
});

test.each([{ name: "other.example.com" }, { type: "AAAA" }, { comment: "cfgate/owner=us,op=other" }])(
  "a record with %j was not announced",
  (difference) => expect(broken({ posts: [{ ...record, ...difference }] })).toEqual(["intent-first"]),
);

test("someone else's record may be changed only by adoption", () => {
  expect(broken({ patches: [theirs] })).toEqual(["foreign-unchanged"]);
  expect(broken({ patches: [theirs] }, { "cfgate.io/adopt-existing": "true" })).toEqual([]);
});
