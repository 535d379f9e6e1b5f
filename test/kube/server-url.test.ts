import { expect, test } from "vitest";
import { clientOf } from "./loopback-server.ts";

test.for([
  ["https://me:hush@127.0.0.1:443/", "https://127.0.0.1:443"],
  ["https://me:hu@sh@127.0.0.1/a@b", "https://127.0.0.1/a@b"],
  ["hush@127.0.0.1:8001", "http://127.0.0.1:8001"],
  ["https://127.0.0.1/a@b", "https://127.0.0.1/a@b"],
])("the server %s is shown as %s", ([server, shown]) => {
  expect(clientOf({ server }).server).toBe(shown);
});
