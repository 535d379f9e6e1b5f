import assert from "node:assert/strict";
import { Child, type ChildOptions } from "./child.ts";
import { eventually } from "./eventually.ts";
import { LOOPBACK } from "./loopback.ts";
import { sumOfSeries } from "./series.ts";

export interface LogLine {
  level: number | string;
  msg?: string;
  [field: string]: unknown;
}

export interface Ports {
  health: number;
  metrics: number;
}

/** A running `cfdns run`. */
export class Controller extends Child {
  readonly ports: Ports;

  constructor(args: string[], options: ChildOptions, ports: Ports) {
    super(process.execPath, args, options);
    this.ports = ports;
  }

  get logs(): LogLine[] {
    const whole = [this.stdout, this.stderr].flatMap((text) => text.split("\n").slice(0, -1));
    return whole.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  }

  /** The HTTP status of a probe. */
  async probe(path: "/healthz" | "/readyz"): Promise<number> {
    const response = await fetch(`http://${LOOPBACK}:${this.ports.health}${path}`);
    await response.arrayBuffer();
    return response.status;
  }

  async metrics(): Promise<string> {
    return (await fetch(`http://${LOOPBACK}:${this.ports.metrics}/metrics`)).text();
  }

  /** The sum of the series whose name and labels start like this. */
  async metric(prefix: string): Promise<number> {
    return sumOfSeries(await this.metrics(), (series) => series.startsWith(prefix));
  }

  /** Waits for that many more passes to end: the way to show that nothing happens while no zone is listed. */
  async passes(count: number): Promise<void> {
    const ended = () => this.metric("cfdns_pass_duration_seconds_count");
    const wanted = (await ended()) + count;
    await eventually(async () => assert.ok((await ended()) >= wanted, "No pass has ended"), { intervalMs: 200 });
  }

  async ready(timeoutMs = 30_000): Promise<void> {
    const exit = new AbortController();
    void this.exited.then(() => exit.abort(new Error(`cfdns run exited:\n${this.output}`)));
    const check = async () => {
      if ((await this.probe("/readyz")) !== 200) throw new Error(`cfdns run is not ready:\n${this.output}`);
    };
    await eventually(check, { timeoutMs, signal: exit.signal });
  }
}
