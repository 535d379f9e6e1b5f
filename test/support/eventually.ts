import { setTimeout as sleep } from "node:timers/promises";

export interface Patience {
  timeoutMs?: number;
  intervalMs?: number;
  /** Ends the wait early, with the signal's reason. */
  signal?: AbortSignal;
}

/** Repeats `check` until it stops throwing and returns its value. Past the timeout, its last error is thrown. */
export async function eventually<T>(check: () => T | Promise<T>, patience: Patience = {}): Promise<T> {
  const { timeoutMs = 30_000, intervalMs = 50, signal } = patience;
  const deadline = performance.now() + timeoutMs;
  while (true) {
    try {
      return await check();
    } catch (error) {
      signal?.throwIfAborted();
      if (performance.now() >= deadline) throw error;
    }
    await sleep(intervalMs);
  }
}
