import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { networkInterfaces } from "node:os";
import { pipeline } from "node:stream";
import type { TLSSocket } from "node:tls";
import { describe, expect, test } from "vitest";
import { LOOPBACK } from "../support/loopback.ts";
import { certificate, clientOf, echoHeaders, LACKS_OPENSSL, serve, tlsServer } from "./loopback-server.ts";

const HAS_IPV6 = Object.values(networkInterfaces()).some((each) => each?.some(({ address }) => address === "::1"));
const get = (cluster: object, user?: object) => clientOf(cluster, user).request("GET", "/api");

describe.skipIf(LACKS_OPENSSL)("over TLS", () => {
  test("an intermediate CA is trusted for what it signed, and not for what its root or a sibling did", async () => {
    const root = certificate("root", "DNS:root");
    const [ours, sibling] = [certificate("ours", "DNS:ours", root), certificate("sibling", "DNS:sibling", root)];
    const signedBy = async (issuer: typeof root) => {
      const cluster = await tlsServer({ identity: certificate("server", `IP:${LOOPBACK}`, issuer) });
      return get({ ...cluster, "certificate-authority": ours.cert }, { token: "hush" });
    };
    expect(await signedBy(ours)).toMatchObject({ authorization: "Bearer hush" });
    for (const issuer of [root, sibling]) await expect(signedBy(issuer)).rejects.toThrow("unable to get local issuer");
  });

  test("the certificate is checked against tls-server-name, which is announced unless it is an address", async () => {
    const cluster = await tlsServer({
      identity: certificate("server", "IP:192.0.2.1,IP:2001:db8::1,DNS:api.example.com"),
      listener: ({ socket }, reply) => reply.end(JSON.stringify((socket as TLSSocket).servername)),
    });
    const announced = (name: string) => get({ ...cluster, "tls-server-name": name });
    expect(await announced("api.example.com")).toBe("api.example.com");
    expect([await announced("192.0.2.1"), await announced("2001:db8::1")]).toEqual([false, false]);
    for (const name of ["192.0.2.2", "other.example.com", ""])
      await expect(announced(name)).rejects.toThrow("does not match");
  });

  test("a certificate's common name does not stand in for an alternative name", async () => {
    const cluster = await tlsServer({ identity: certificate("api.example.com", `IP:${LOOPBACK}`) });
    await expect(get({ ...cluster, "tls-server-name": "api.example.com" })).rejects.toThrow("does not match");
  });

  test("insecure-skip-tls-verify is refused beside a CA, unless the server is plain HTTP", async () => {
    const { server, "certificate-authority": file } = await tlsServer();
    const plain = `http://${await serve(createServer(echoHeaders))}`;
    const insecure = { "insecure-skip-tls-verify": true };
    expect(await get({ server, ...insecure, "certificate-authority": "" })).toHaveProperty("host");
    for (const ca of [
      { "certificate-authority": file },
      { "certificate-authority-data": readFileSync(file, "base64") },
    ]) {
      expect(() => clientOf({ server, ...insecure, ...ca })).toThrow("not allowed beside a certificate authority");
      expect(await get({ server: plain, ...insecure, ...ca })).toHaveProperty("host");
    }
  });

  test.skipIf(!HAS_IPV6)("a server at an IPv6 address is reached directly, and through an HTTP proxy", async () => {
    const cluster = await tlsServer({ identity: certificate("server", "IP:::1"), address: "::1" });
    const { host, port } = new URL(cluster.server);
    const asked: unknown[] = [];
    const proxy = createServer().on("connect", ({ url }, client) => {
      asked.push(url);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, connect(Number(port), "::1"), client, () => {});
    });
    expect(await get(cluster)).toMatchObject({ host });
    expect(await get({ ...cluster, "proxy-url": `http://${await serve(proxy)}` })).toMatchObject({ host });
    expect(asked).toEqual([host]);
  });
});

test.for(["http://", "HTTP://", ""])(
  "a server that begins with %j gets no credential in clear text",
  async (scheme) => {
    const server = scheme + (await serve(createServer(echoHeaders)));
    for (const user of [{ token: "hush" }, { username: "me", password: "hush" }, { exec: { command: "false" } }]) {
      const headers = await get({ server }, { ...user, as: "viewer" });
      expect(headers).toMatchObject({ "impersonate-user": "viewer" });
      expect(headers).not.toHaveProperty("authorization");
    }
  },
);
