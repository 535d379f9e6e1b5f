import { expect, test } from "vitest";
import { restoreCommand } from "../../src/cli/kubectl.ts";

test("the command for a restore writes each run of serials as a range", () => {
  expect(restoreCommand({ namespace: "web", name: "dns" }, [1, 3, 4, 5, 8, 9])).toBe(
    "kubectl annotate cloudflaredns dns -n web cfgate.io/restore=1,3-5,8-9 --overwrite",
  );
});
