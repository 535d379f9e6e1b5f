import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";
import { LOOPBACK, listen } from "./loopback.ts";

/** An HTTP proxy that tunnels to loopback ports only, and stops listening when the test ends. */
export class TunnelProxy {
  host = "";
  /** The `host:port` of each tunnel asked for. */
  readonly targets: string[] = [];

  /** With `credentials` (`user:password`), it answers 407 to any others. */
  static async start(credentials?: string): Promise<TunnelProxy> {
    const proxy = new TunnelProxy();
    const server = createServer().on("connect", ({ url = "", headers }, client) => {
      proxy.targets.push(url);
      client.on("error", () => {});
      if (credentials && headers["proxy-authorization"] !== `Basic ${btoa(credentials)}`)
        return void client.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, connect(Number(url.split(":").at(-1)), LOOPBACK), client, () => {});
    });
    proxy.host = `${LOOPBACK}:${await listen(server)}`;
    onTestFinished(() => void server.close());
    return proxy;
  }
}
