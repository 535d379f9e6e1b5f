import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cloudflareConnector } from "../../src/cli/environment.ts";
import { CloudflareServer } from "../support/cloudflare/server.ts";
import { TunnelProxy } from "../support/proxy.ts";

beforeEach(() => {
  for (const name of ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"]) vi.stubEnv(name, undefined);
  vi.stubEnv("CLOUDFLARE_BASE_URL", "http://127.0.0.1:1");
});
afterEach(() => void vi.unstubAllEnvs());

test.for<[Record<string, string>, number]>([
  [{ HTTPS_PROXY: "http://PROXY" }, 1],
  [{ HTTPS_PROXY: "", https_proxy: "http://PROXY/" }, 1],
  [{ HTTPS_PROXY: " PROXY\n" }, 1],
  [{ HTTPS_PROXY: "PROXY", NO_PROXY: ".example.com,127.0.0.1:1" }, 1],
  [{ HTTPS_PROXY: "PROXY", NO_PROXY: "example.com, 127.0.0.1" }, 0],
  [{ HTTPS_PROXY: "PROXY", no_proxy: "*" }, 0],
  [{ HTTP_PROXY: "http://PROXY" }, 0],
])("%j opens %i tunnels", async ([env, tunnels]) => {
  const [cloudflare, proxy] = [await CloudflareServer.start(), await TunnelProxy.start()];
  onTestFinished(() => cloudflare.close());
  vi.stubEnv("CLOUDFLARE_BASE_URL", cloudflare.baseUrl);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value.replace("PROXY", proxy.host));
  await cloudflareConnector()("token")({ operation: "list_zones", name: "example.com", account: {} });
  expect([cloudflare.requests.length, proxy.targets.length]).toEqual([1, tunnels]);
});

test.for([
  ["HTTPS_PROXY", "http://me:hush@"],
  ["https_proxy", "me:hush@127.0.0.1:port"],
  ["HTTPS_PROXY", "ftp://me:hush@127.0.0.1"],
  ["HTTPS_PROXY", "http://me:hush%@127.0.0.1"],
  ["HTTPS_PROXY", "http://me:1#hush@127.0.0.1"],
  ["HTTPS_PROXY", "http://me:/hush@127.0.0.1"],
] as const)("%s=%s is refused by name, without its password", ([name, value]) => {
  vi.stubEnv(name, value);
  expect(cloudflareConnector).toThrow(new RegExp(`^${name} (?!.*hush)`));
});
