import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dump } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { run } from "./child.ts";
import { LOOPBACK, listen } from "./loopback.ts";
import { KUBERNETES_VERSION, optionalProgram, program } from "./programs.ts";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "cfdns-programs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function publishEnvtest({ corrupt = false } = {}) {
  const folder = scratch();
  mkdirSync(join(folder, "controller-tools/envtest"), { recursive: true });
  writeFileSync(join(folder, "controller-tools/envtest/etcd"), "#!/bin/sh\necho etcd here\n", { mode: 0o755 });
  await run("tar", ["-czf", "archive", "controller-tools"], { cwd: folder });
  const archive = readFileSync(join(folder, "archive"));
  const hash = createHash("sha512").update(archive).digest("hex");

  const requests: unknown[] = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.end(url === "/index" ? dump({ releases }, { skipInvalid: true }) : archive.subarray(corrupt ? 1 : 0));
  });
  const origin = `http://${LOOPBACK}:${await listen(server)}`;
  onTestFinished(() => server.close().closeAllConnections());
  const platform = `${process.platform}-${process.arch.replace("x64", "amd64")}`;
  const versions = ["v1.28.0", ...["9", "10", "11-rc.0"].map((patch) => `v${KUBERNETES_VERSION}.${patch}`)];
  const releases = Object.fromEntries(
    versions.map((v) => [v, { [`envtest-${v}-${platform}.tar.gz`]: { hash, selfLink: `${origin}/${v}` } }]),
  );
  return { index: `${origin}/index`, requests };
}

test("without conda, the newest envtest patch release is downloaded once", async () => {
  const { index, requests } = await publishEnvtest();
  const env = { XDG_CACHE_HOME: scratch() };
  await program("etcd", env, index);
  expect(await run(await program("etcd", env, index), [])).toBe("etcd here\n");
  expect(requests).toEqual(["/index", `/v${KUBERNETES_VERSION}.10`]);
});

test("two installations at once both succeed", async () => {
  const { index } = await publishEnvtest();
  const env = { XDG_CACHE_HOME: scratch() };
  const paths = await Promise.all([program("etcd", env, index), program("etcd", env, index)]);
  for (const path of paths) expect(await run(path, [])).toBe("etcd here\n");
});

test("an archive with the wrong checksum is refused and leaves nothing behind", async () => {
  const { index } = await publishEnvtest({ corrupt: true });
  const cache = scratch();
  await expect(program("etcd", { XDG_CACHE_HOME: cache }, index)).rejects.toThrow("SHA-512");
  expect(readdirSync(join(cache, "cfdns-test"))).toEqual([]);
});

test("KUBEBUILDER_ASSETS is used as it is, and a program missing from it is named", async () => {
  const assets = scratch();
  writeFileSync(join(assets, "etcd"), "");
  expect(await program("etcd", { KUBEBUILDER_ASSETS: assets })).toBe(join(assets, "etcd"));
  await expect(program("kubectl", { KUBEBUILDER_ASSETS: assets })).rejects.toThrow("has no kubectl");
});

test("helm is reported absent when nothing can supply it", async () => {
  expect(await optionalProgram("helm", { XDG_CACHE_HOME: scratch() })).toBeUndefined();
});
