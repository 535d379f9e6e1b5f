import { expect, test } from "vitest";
import { ACCOUNT, CloudflareModel, type ModelOptions } from "./model.ts";
import type { Query } from "./reply.ts";
import type { Batch, ZoneOptions } from "./zone.ts";

const address = (name: string, content = "192.0.2.1") => ({ type: "A", name, content });
const addresses = (count: number) => Array.from({ length: count }, (_, index) => address(`host-${index}`));

function account(zoneOptions?: ZoneOptions, options?: ModelOptions) {
  const model = new CloudflareModel(options);
  const zone = model.addZone("example.com", zoneOptions);
  const token = model.addToken("token");
  const records = `/zones/${zone.id}/dns_records`;
  const get = (path: string, query?: Query) => model.handle({ method: "GET", path, token, query }).body;
  const batch = (body: Batch) => model.handle({ method: "POST", path: `${records}/batch`, token, body }).body;
  return { model, zone, records, get, batch };
}

test("a batch deletes before it creates, so a name can change type", () => {
  const { zone, batch } = account();
  const { id } = zone.add(address("app"));
  batch({ posts: [{ type: "CNAME", name: "app", content: "Origin.Example.net." }], deletes: [{ id }] });
  expect(zone.records).toMatchObject([{ type: "CNAME", name: "app.example.com", content: "origin.example.net" }]);
});

test("a batch that fails applies nothing", () => {
  const { zone, batch } = account();
  const [a, b] = [zone.add(address("a")), zone.add(address("b"))];
  const { errors } = batch({
    deletes: [a],
    patches: [{ id: b.id, ttl: 60 }],
    posts: [address("c"), address("d", "x")],
  });
  expect(errors).toMatchObject([{ code: 9005 }]);
  expect(zone.records).toEqual([a, b]);
  expect([zone.at("a"), zone.at("c")]).toEqual([[a], []]);
});

test.each([
  [81053, { type: "CNAME", name: "a", content: "x.example.net" }],
  [81054, address("cname")],
  [81055, { type: "NS", name: "a", content: "ns.example.net" }],
  [81056, address("ns")],
  [81058, address("A.example.com.")],
  [81062, address("worker")],
  [9003, { ...address("new", "10.0.0.1"), proxied: true }],
  [9004, { type: "TXT", name: "new", content: "x", proxied: true }],
  [9007, { type: "CNAME", name: "new", content: "not a name" }],
  [9039, { type: "CNAME", name: "new", content: "new.example.com" }],
  [9021, { ...address("new"), ttl: 30 }],
  [9313, { ...address("new"), comment: "x".repeat(101) }],
])("error %i refuses %j", (code, post) => {
  const { zone, batch } = account();
  zone.add(address("a"));
  zone.add({ type: "CNAME", name: "cname", content: "x.example.net" });
  zone.add({ type: "NS", name: "ns", content: "ns.example.net" });
  zone.add({ type: "AAAA", name: "worker", content: "100::" }, { meta: { read_only: true } });
  expect(batch({ posts: [post] }).errors).toMatchObject([{ code }]);
});

test.each([
  [address("Bücher.example.com."), { name: "xn--bcher-kva.example.com" }],
  [address("app.example.org"), { name: "app.example.org.example.com" }],
  [{ type: "AAAA", name: "@", content: "2001:DB8:0:0:0:0:0:1" }, { content: "2001:db8::1" }],
  [{ ...address("app"), proxied: true, ttl: 300 }, { ttl: 1 }],
  [{ type: "TXT", name: "_x.*", content: "x".repeat(256) }, { content: `"${"x".repeat(255)}" "x"` }],
])("%j is stored with %j", (input, stored) => {
  expect(account().zone.add(input)).toMatchObject(stored);
});

test("PATCH keeps omitted fields, PUT resets them, and neither changes the type", () => {
  const { zone, batch } = account({ plan: "pro" });
  const { id } = zone.add({ ...address("app"), tags: ["team:a"] });
  batch({ patches: [{ id, content: "192.0.2.2" }] });
  expect(zone.get(id)).toMatchObject({ content: "192.0.2.2", tags: ["team:a"] });
  batch({ puts: [{ id, ...address("app") }] });
  expect(zone.get(id)?.tags).toEqual([]);
  expect(batch({ patches: [{ id, type: "AAAA", content: "2001:db8::1" }] }).success).toBe(false);
});

test("the plan limits the size of a batch and of the zone", () => {
  expect(account({ quota: null }).batch({ posts: addresses(201) }).success).toBe(false);
  expect(account({ plan: "pro" }).batch({ posts: addresses(201) }).success).toBe(true);
  const { batch, get, records } = account();
  batch({ posts: addresses(200) });
  expect(batch({ posts: [address("extra")] }).errors).toMatchObject([{ code: 81045 }]);
  expect(get(`${records}/usage`).result).toEqual({ record_quota: 200, record_usage: 200 });
});

test("listings are paged and filtered, and an unknown filter is ignored", () => {
  const { batch, get, records } = account();
  batch({ posts: addresses(150) });
  const total = (query: Query) => get(records, query).result_info?.total_count;
  expect(get(records, { page: "2" }).result_info).toMatchObject({ count: 50, total_count: 150, total_pages: 2 });
  expect(total({ "name.endswith": "49.EXAMPLE.com" })).toBe(2);
  expect(total({ name: "host-1.example.com", type: "TXT" })).toBe(0);
  expect(total({ name: "host-1.example.com", type: "TXT", match: "any" })).toBe(1);
  expect(total({ "name.like": "nothing" })).toBe(150);
});

test("a token reaches only its own zones, with its own permissions", () => {
  const { model, zone, get, batch } = account();
  const other = model.addZone("example.org");
  model.addToken("token", { zoneIds: [zone.id], permissions: ["zone:read", "dns:read"] });
  expect(get("/zones").result).toMatchObject([{ name: "example.com", account: ACCOUNT }]);
  expect(get(`/zones/${other.id}/dns_records`).errors).toMatchObject([{ code: 9109 }]);
  expect(batch({ posts: [address("app")] }).errors).toMatchObject([{ code: 10000 }]);
});

test("deleted tunnels are listed unless they are filtered out", () => {
  const { model, get } = account();
  const tunnels = [model.addTunnel("edge", { deleted: true }), model.addTunnel("edge")];
  const path = `/accounts/${ACCOUNT.id}/cfd_tunnel`;
  expect(get(path, { name: "edge" }).result).toEqual(tunnels);
  expect(get(path, { name: "edge", is_deleted: "false" }).result).toEqual(tunnels.slice(1));
});

test("the same clock and requests give the same records", () => {
  const replay = () => account({}, { now: () => 0 }).batch({ posts: addresses(2) });
  expect(replay()).toEqual(replay());
  expect(replay().result).toMatchObject({ posts: { 0: { created_on: "1970-01-01T00:00:00.000Z" } } });
});
