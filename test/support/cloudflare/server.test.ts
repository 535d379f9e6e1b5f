import { Records } from "cloudflare/resources/dns/records";
import { createClient } from "cloudflare/tree-shakable";
import { expect, onTestFinished, test } from "vitest";
import { CloudflareServer } from "./server.ts";

const RECORD = { type: "A", name: "app.example.com", content: "192.0.2.1", ttl: 1 } as const;

async function standIn() {
  const server = await CloudflareServer.start();
  onTestFinished(() => server.close());
  const zone = server.model.addZone("example.com");
  const apiToken = server.model.addToken("token");
  const sdk = createClient({ resources: [Records], apiToken, baseURL: server.baseUrl, maxRetries: 0 });
  const write = (signal?: AbortSignal) => sdk.dns.records.batch({ zone_id: zone.id, posts: [RECORD] }, { signal });
  const list = (endswith?: string) => sdk.dns.records.list({ zone_id: zone.id, name: { endswith } });
  return { server, faults: server.faults, zone, write, list };
}

test("the real SDK writes and lists, and is told its allowance", async () => {
  const { server, write, list } = await standIn();
  const { data, response } = await write().withResponse();
  expect(data.posts).toMatchObject([RECORD]);
  expect(response.headers.get("ratelimit")).toMatch(/^"default";r=1199;t=\d+$/);
  expect((await list("app.example.com")).result).toMatchObject([RECORD]);
  expect((await list("other.example.com")).result).toEqual([]);
  expect(server.requests.map(({ operation }) => operation)).toEqual(["batch", "listRecords", "listRecords"]);
});

test("injected failures are served in order, apply nothing, and wear off", async () => {
  const { faults, zone, write } = await standIn();
  faults.fail("batch", { status: 503 });
  faults.fail("batch", { status: 200 });
  faults.throttle("any");
  await expect(write()).rejects.toMatchObject({ status: 503 });
  expect(await write()).toBeNull();
  await expect(write()).rejects.toMatchObject({ status: 429 });
  expect(zone.size).toBe(0);
  await write();
  expect(zone.size).toBe(1);
});

test("a write whose reply is dropped has been applied", async () => {
  const { faults, zone, write } = await standIn();
  faults.dropReply("batch");
  await expect(write()).rejects.toThrow("Connection error");
  expect(zone.size).toBe(1);
});

test("a held write lands after its client has given up", async () => {
  const { faults, zone, write } = await standIn();
  const hold = faults.hold("batch", { disconnect: true });
  await expect(write()).rejects.toThrow("Connection error");
  expect(zone.size).toBe(0);
  await hold.release();
  expect(zone.size).toBe(1);
});

test("a stalled reply has headers and a body that ends only when the client aborts", async () => {
  const { faults, write } = await standIn();
  faults.stallBody("batch");
  const abort = new AbortController();
  const response = await write(abort.signal).asResponse();
  const body = response.json();
  abort.abort();
  expect(response.status).toBe(200);
  await expect(body).rejects.toMatchObject({ name: "AbortError" });
});

test("hooks run on either side of the write", async () => {
  const { faults, zone, write } = await standIn();
  const sizes: number[] = [];
  faults.after("batch", () => sizes.push(zone.size));
  faults.before("batch", () => sizes.push(zone.size));
  await write();
  expect(sizes).toEqual([0, 1]);
});

test("going over the allowance blocks the token for a whole window", async () => {
  const { server, list } = await standIn();
  server.rateLimit.spend("token", 1200);
  await expect(list()).rejects.toSatisfy((error) => error.status === 429 && error.headers.get("retry-after") === "300");
});
