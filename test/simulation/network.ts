// What lies between one process and its servers: latency, and the silence after a crash.
import { after, between } from "./clock.ts";

export class Network {
  #isUp = true;
  readonly #onCrash: () => void;

  constructor(onCrash: () => void) {
    this.#onCrash = onCrash;
  }

  get isUp() {
    return this.#isUp;
  }

  /** What is on the wire still arrives, but no answer does. */
  crash() {
    if (!this.#isUp) return;
    this.#isUp = false;
    this.#onCrash();
  }

  /** `serve` runs on arrival, and its result travels back. */
  exchange<T>(fault: string | undefined, serve: () => T | Error): Promise<T> {
    return new Promise((resolve, reject) => {
      if (fault === "crash before") this.crash();
      if (!this.#isUp) return;
      const slowness = fault === "slow" ? 7000 : 100;
      after(between(2, slowness), () => {
        const result = serve();
        if (fault === "crash after" || fault === "late crash") this.crash();
        after(between(2, slowness), () => {
          if (this.#isUp) (result instanceof Error ? reject : resolve)(result as T & Error);
        });
      });
    });
  }
}
