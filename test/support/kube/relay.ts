import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK, listen } from "../loopback.ts";

/** A TCP relay to a loopback port, for breaking the network between one client and its server. */
export class Relay {
  port = 0;
  /** How many connections it has been offered. */
  connections = 0;
  /** How long each request is held up. A connection's first bytes are not, so a TLS handshake adds nothing. */
  latencyMs = 0;
  #state: "open" | "cut" | "silent" = "open";
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer();

  static async start(targetPort: number): Promise<Relay> {
    const relay = new Relay();
    relay.#server.on("connection", (client) => relay.#accept(client, targetPort));
    relay.port = await listen(relay.#server);
    return relay;
  }

  /** Resets every connection, and new ones until `mend`. */
  cut(): void {
    this.#state = "cut";
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Swallows all traffic and closes nothing, like a lost NAT entry. Connections it catches never recover. */
  silence(): void {
    this.#state = "silent";
    for (const socket of this.#sockets) socket.unpipe().removeAllListeners("close").resume();
  }

  /** Lets new connections through again. */
  mend(): void {
    this.#state = "open";
  }

  async close(): Promise<void> {
    this.cut();
    await once(this.#server.close(), "close");
  }

  #accept(client: Socket, targetPort: number): void {
    this.connections++;
    this.#track(client);
    if (this.#state === "cut") client.resetAndDestroy();
    if (this.#state === "silent") client.resume();
    if (this.#state !== "open") return;
    const server = this.#track(connect(targetPort, LOOPBACK));
    client.pipe(this.#delay()).pipe(server).pipe(client);
    client.on("close", () => server.destroySoon());
    server.on("close", () => client.destroySoon());
  }

  #delay(): Transform {
    let passed: Promise<unknown> | undefined;
    const delay: Transform = new Transform({
      transform: (chunk, _encoding, next) => {
        const due = passed && this.latencyMs > 0 ? sleep(this.latencyMs) : undefined;
        passed = Promise.all([passed, due]).then(() => delay.push(chunk));
        next();
      },
      flush: (done) => void Promise.resolve(passed).then(() => done()),
    });
    return delay;
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.setNoDelay().on("error", () => socket.destroy());
  }
}
