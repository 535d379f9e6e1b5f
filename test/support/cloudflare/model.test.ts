import { expect, test } from "vitest";
import { ACCOUNT, CloudflareModel, type ModelOptions } from "./model.ts";
import type { Query } from "./reply.ts";
import type { Batch, ZoneOptions } from "./zone.ts";

const address = (name: string, content = "192.0.2.1") => ({ type: "A", name, content });
const addresses = (count: number) => Array.from({ length: count }, (_, index) => address(`host-${index}`));
const text = (content: string) => ({ type: "TXT", name: "text", content });
const mail = (content: string, priority?: number) => ({ type: "MX", name: "@", content, priority });
const SRV = {
  type: "SRV",
  name: "_sip._tcp",
  data: { priority: 0, weight: 5, port: 5060, target: "sip.example.net." },
};
const CAA = { type: "CAA", name: "@", data: { flags: 128, tag: "issue", value: "ca.example.net" } };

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
  [9004, { ...mail("mx.example.net", 10), proxied: true }],
  [9101, mail("mx.example.net")],
  [9300, { ...address("new"), tags: ["team:a"] }],
  [1004, mail("10 mx.example.net", 10)],
  [1004, mail("mx.example.net", 65_536)],
  [1004, text("")],
  [1004, text('""')],
  [1004, text('"open')],
  [1004, text('"open\\"')],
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
  [text("é".repeat(128)), { content: `"${"é".repeat(127)}" "é"` }],
  [mail("MX.example.net.", 0), { content: "mx.example.net", priority: 0 }],
  [mail(".", 0), { content: ".", priority: 0 }],
  [SRV, { content: "5 5060 sip.example.net", data: { ...SRV.data, target: "sip.example.net" } }],
  [CAA, { content: '128 issue "ca.example.net"', data: CAA.data }],
])("%j is stored with %j", (input, stored) => {
  expect(account().zone.add(input)).toMatchObject(stored);
});

test.each([
  [{ txt: "quoted" }, text("a\\b"), '"a\\\\b"'],
  [{ txt: "bare" }, text('"a" "b"'), "ab"],
  [{ txt: "bare" }, text('"\\"a\\""'), '"\\"a\\""'],
  [{ txtNonAscii: "escaped" }, text('"é"'), '"\\195\\169"'],
  [{ nsFinalDot: true }, { type: "NS", name: "team", content: "ns.example.net" }, "ns.example.net."],
] as const)("with the quirk %j, %j is listed as %s", (quirks, input, content) => {
  const { zone } = account({}, { quirks });
  const { id } = zone.add(input);
  expect([zone.get(id)?.content, zone.update(id, { ttl: 60 }).content]).toEqual([content, content]);
});

test("records are identical by value, however it is spelt, and a priority tells two apart", () => {
  const { zone, batch } = account();
  for (const input of [text("é a"), mail("mx.example.net", 10), SRV, CAA]) zone.add(input);
  for (const post of [text('"\\195" "\\169 a"'), mail("MX.example.net.", 10), SRV, CAA]) {
    expect(batch({ posts: [post] }).errors).toMatchObject([{ code: 81058 }]);
  }
  const posts = [text("É a"), mail("mx.example.net", 20), { ...SRV, data: { ...SRV.data, priority: 1 } }];
  expect(batch({ posts }).success).toBe(true);
});

test("data must be whole, in a patch too, and each missing field is an error", () => {
  const { zone, batch } = account();
  const { id } = zone.add(SRV);
  const codes = (body: Batch) => batch(body).errors.map(({ code }) => code);
  expect(codes({ patches: [{ id, data: { port: 5061, weight: 0 } }] })).toEqual([9101, 9101]);
  expect(codes({ posts: [{ type: "CAA", name: "@", content: '0 issue ";"' }] })).toEqual([9101, 9101, 9101]);
  expect(codes({ patches: [{ id, data: { ...SRV.data, port: 5061 } }] })).toEqual([]);
  expect(zone.get(id)?.content).toBe("5 5061 sip.example.net");
});

test("a TXT record holds 4,096 bytes with its quotes, and those of one name 8,192 characters", () => {
  const { batch } = account();
  expect(batch({ posts: [text("a".repeat(4050))] }).success).toBe(false);
  expect(batch({ posts: [text("a".repeat(4049)), text("b".repeat(4049))] }).success).toBe(true);
  expect(batch({ posts: [text("c")] }).success).toBe(false);
  expect(batch({ posts: [address("text")] }).success).toBe(true);
});

test("NS shares the apex with other types", () => {
  const posts = [address("@"), { type: "NS", name: "@", content: "ns.example.net" }, mail(".", 0)];
  expect(account().batch({ posts }).success).toBe(true);
});

test("a paid plan takes 20 tags, keeps neither their order nor their names' case, and [] clears them", () => {
  const { zone, batch } = account({ plan: "pro" });
  const { id, tags } = zone.add({ ...address("app"), tags: ["Env:Prod", "team:a"] });
  expect(tags).toEqual(["team:a", "env:Prod"]);
  const many = Array.from({ length: 21 }, (_, index) => `tag${index}:x`);
  expect(batch({ patches: [{ id, tags: many }] }).errors).toMatchObject([{ code: 9300 }]);
  expect(zone.update(id, { tags: many.slice(1) }).tags).toHaveLength(20);
  expect(zone.update(id, { tags: [] }).tags).toEqual([]);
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
