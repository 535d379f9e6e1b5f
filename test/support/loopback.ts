import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

export const LOOPBACK = "127.0.0.1";

/** Binds the server to a free loopback port and returns the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), "listening");
  return (server.address() as AddressInfo).port;
}

/**
 * A port for a program to bind later. It lies below the range from which the system hands out ports, and the UDP port
 * of the same number is held until this process ends, which keeps other workers from choosing it meanwhile.
 */
export async function freePort(): Promise<number> {
  while (true) {
    const port = randomInt(12_000, 32_000);
    const [lock, trial] = [createSocket("udp4").unref(), createServer()];
    try {
      await once(lock.bind(port, LOOPBACK), "listening");
      await once(trial.listen(port, LOOPBACK), "listening");
      await once(trial.close(), "close");
      return port;
    } catch (error) {
      lock.close();
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}
