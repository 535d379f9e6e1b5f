import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { LOOPBACK, listen } from "../loopback.ts";
import { Relay } from "./relay.ts";

async function echoThroughRelay() {
  const echo = createServer((socket) => socket.on("error", () => {}).pipe(socket));
  const relay = await Relay.start(await listen(echo));
  onTestFinished(async () => {
    await relay.close();
    echo.close();
  });
  const greet = async () => {
    const socket = connect(relay.port, LOOPBACK);
    socket.write("hello");
    await once(socket, "data");
    return socket;
  };
  return { relay, greet };
}

test("a cut relay ends connections and refuses new ones until it is mended", async () => {
  const { relay, greet } = await echoThroughRelay();
  const socket = await greet();
  relay.cut();
  await once(socket, "close");
  await expect(greet()).rejects.toThrow(/ECONNRESET|EPIPE/);
  relay.mend();
  expect((await greet()).bytesRead).toBe(5);
});

test("a silenced connection stays open and mute after the relay is mended", async () => {
  const { relay, greet } = await echoThroughRelay();
  const socket = await greet();
  relay.silence();
  relay.mend();
  socket.write("anyone?");
  await greet();
  expect([socket.readyState, socket.bytesRead]).toEqual(["open", 5]);
});
