import { type ChildProcess, spawn } from "node:child_process";
import type { Writable } from "node:stream";

// Descriptor 3 is a pipe from this process. If it closes without a line, this process has died, perhaps by a
// SIGKILL that no exit handler would see, and the watcher ends the program. `exec` keeps the shell's process ID.
const DIE_WITH_PARENT = '(read -r _ <&3 || kill -9 $$) >/dev/null 2>&1 & exec "$@" 3<&-';

export interface ChildOptions {
  cwd?: string;
  /** The whole environment. By default, this process's. */
  env?: NodeJS.ProcessEnv;
  stdin?: string | Buffer;
}

export interface Outcome {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A program that cannot outlive this process, with everything it has printed. */
export class Child {
  stdout = "";
  stderr = "";
  /** Whether `stop` was called, so that an exit is no surprise. */
  stopped = false;
  readonly exited: Promise<Outcome>;
  readonly #process: ChildProcess;

  constructor(command: string, args: readonly string[], { stdin, ...options }: ChildOptions = {}) {
    const child = spawn("/bin/sh", ["-c", DIE_WITH_PARENT, "sh", command, ...args], {
      ...options,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    const lifeline = child.stdio[3] as Writable;
    // A program may exit without reading its input.
    for (const pipe of [child.stdin, lifeline]) pipe.on("error", () => {});
    child.stdin.end(stdin);
    child.stdout.setEncoding("utf8").on("data", (text) => {
      this.stdout += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr += text;
    });
    child.on("exit", () => lifeline.end("\n"));
    this.exited = new Promise((resolve, reject) => {
      child.on("error", reject);
      child.on("close", (code, signal) => resolve({ code, signal, stdout: this.stdout, stderr: this.stderr }));
    });
    this.#process = child;
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get running(): boolean {
    return this.#process.exitCode === null && this.#process.signalCode === null;
  }

  get output(): string {
    return this.stdout + this.stderr;
  }

  /** Sends a signal that is not meant to end the program, such as SIGSTOP or SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  stop(signal: NodeJS.Signals = "SIGKILL"): Promise<Outcome> {
    this.stopped = true;
    this.#process.kill(signal);
    return this.exited;
  }
}

/** Runs a program to its end and returns what it wrote to stdout. Throws if it fails. */
export async function run(command: string, args: readonly string[], options?: ChildOptions): Promise<string> {
  const child = new Child(command, args, options);
  const { code, signal, stdout } = await child.exited;
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} ended with ${code ?? signal}:\n${child.output}`);
  return stdout;
}
