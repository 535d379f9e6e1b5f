import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Child, run } from "./child.ts";
import { LOOPBACK, listen } from "./loopback.ts";

test("a child dies when its parent is killed", async () => {
  const server = createServer();
  onTestFinished(() => void server.close());
  const stayConnected = `require("net").connect(${await listen(server)}, "${LOOPBACK}").write("alive")`;
  const script = `import { Child } from "./test/support/child.ts";
    new Child(process.execPath, ["-e", ${JSON.stringify(stayConnected)}]);`;
  const parent = new Child(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script]);
  const [socket] = await once(server, "connection");
  await once(socket, "readable");
  await parent.stop("SIGKILL");
  expect(await text(socket)).toBe("alive");
});

test("a failed program's exit code and output are in the error", async () => {
  await expect(run("sh", ["-c", "cat >&2; exit 3"], { stdin: "oops" })).rejects.toThrow(/ended with 3:\noops/);
});
