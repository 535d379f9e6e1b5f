// A process's CPU time and memory, from Linux's /proc.
import { readFileSync } from "node:fs";
import type { Child } from "../test/support/child.ts";

const TICKS_PER_SECOND = 100;

export function cpuSeconds({ pid }: Child): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** `VmHWM` is the peak, and `VmRSS` the present value. */
export function residentMiB({ pid }: Child, field: "VmHWM" | "VmRSS"): number {
  const line = readFileSync(`/proc/${pid}/status`, "utf8")
    .split("\n")
    .find((text) => text.startsWith(field));
  return Math.round(Number(/\d+/.exec(line ?? "")?.[0]) / 1024);
}
