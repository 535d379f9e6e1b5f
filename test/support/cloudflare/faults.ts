import type { ApiRequest, Operation } from "./model.ts";
import { failure, type Query, type Reply } from "./reply.ts";

export interface LoggedRequest extends ApiRequest {
  operation: Operation;
  /** The zone or account in the path. */
  id: string;
  query: Query;
  headers: Record<string, string | string[] | undefined>;
  receivedAt: number;
  /** Set once the reply is decided, whether or not it is delivered. */
  reply?: Reply;
}

export interface HttpReply extends Reply {
  headers?: Record<string, string>;
  delivery?: "drop" | "stall";
}

/** Stands between a request and the model. `proceed` lets the request take effect. */
export type Interceptor = (request: LoggedRequest, proceed: () => Promise<HttpReply>) => HttpReply | Promise<HttpReply>;
export type Match = Operation | "any" | ((request: LoggedRequest) => boolean);
type Hook = (request: LoggedRequest) => unknown;

export interface Repeat {
  /** How many requests it catches: 1 by default, Infinity until it is removed. */
  times?: number;
}

export interface Fault {
  /** The requests it has caught. */
  readonly caught: LoggedRequest[];
  /** Resolves when the first arrives. */
  readonly reached: Promise<LoggedRequest>;
  remove(): void;
}

export interface Hold extends Fault {
  /** Lets the held requests land, even if their client is gone, and resolves when they have. */
  release(): Promise<void>;
}

export class Faults {
  readonly #rules = new Set<(request: LoggedRequest) => Interceptor | undefined>();

  /** Faults that match the same request nest, the earliest outermost. */
  intercept(match: Match, interceptor: Interceptor, { times = 1 }: Repeat = {}): Fault {
    const caught: LoggedRequest[] = [];
    const reached = deferred<LoggedRequest>();
    const rule = (request: LoggedRequest) => {
      const matches = typeof match === "function" ? match(request) : match === "any" || match === request.operation;
      if (!matches) return undefined;
      if (caught.push(request) >= times) this.#rules.delete(rule);
      reached.resolve(request);
      return interceptor;
    };
    this.#rules.add(rule);
    return { caught, reached: reached.promise, remove: () => void this.#rules.delete(rule) };
  }

  /** Answers with an error. Status 200 gives `success: false`; with `applied`, the request takes effect first. */
  fail(
    match: Match,
    how: Repeat & { status?: number; code?: number; message?: string; applied?: boolean } = {},
  ): Fault {
    const { status = 500, code = 10001, message = "An injected failure", applied = false } = how;
    const interceptor: Interceptor = async (_request, proceed) => {
      if (applied) await proceed();
      return failure(status, code, message);
    };
    return this.intercept(match, interceptor, how);
  }

  throttle(match: Match, { retryAfterSeconds = 1, ...repeat }: Repeat & { retryAfterSeconds?: number } = {}): Fault {
    return this.intercept(match, () => tooManyRequests(retryAfterSeconds), repeat);
  }

  /** Applies the request, then closes the connection without a reply. */
  dropReply(match: Match, repeat?: Repeat): Fault {
    return this.intercept(match, async (_request, proceed) => ({ ...(await proceed()), delivery: "drop" }), repeat);
  }

  /** Applies the request and sends the headers, but never finishes the body. */
  stallBody(match: Match, repeat?: Repeat): Fault {
    return this.intercept(match, async (_request, proceed) => ({ ...(await proceed()), delivery: "stall" }), repeat);
  }

  /** Keeps the request from taking effect until `release`. With `disconnect`, its client gets an error at once. */
  hold(match: Match, { disconnect = false, ...repeat }: Repeat & { disconnect?: boolean } = {}): Hold {
    const gate = deferred<void>();
    const landings: Promise<HttpReply>[] = [];
    const interceptor: Interceptor = (_request, proceed) => {
      const landing = gate.promise.then(proceed);
      landings.push(landing);
      return disconnect ? { ...failure(504, 10001, "Held"), delivery: "drop" } : landing;
    };
    const fault = this.intercept(match, interceptor, repeat);
    const release = async () => {
      fault.remove();
      gate.resolve();
      await Promise.all(landings);
    };
    return { ...fault, release };
  }

  /** Runs `hook` to its end before the request takes effect. */
  before(match: Match, hook: Hook, repeat?: Repeat): Fault {
    const interceptor: Interceptor = async (request, proceed) => {
      await hook(request);
      return proceed();
    };
    return this.intercept(match, interceptor, repeat);
  }

  /** Runs `hook` to its end after the request has taken effect, before the reply is sent. */
  after(match: Match, hook: Hook, repeat?: Repeat): Fault {
    const interceptor: Interceptor = async (request, proceed) => {
      const reply = await proceed();
      await hook(request);
      return reply;
    };
    return this.intercept(match, interceptor, repeat);
  }

  clear(): void {
    this.#rules.clear();
  }

  /** Passes a request through the faults that match it. One that an outer fault answers uses up no inner one. */
  apply(request: LoggedRequest, land: () => HttpReply): Promise<HttpReply> {
    const remaining = [...this.#rules];
    const proceed = async (): Promise<HttpReply> => {
      const rule = remaining.shift();
      if (!rule) return land();
      const interceptor = this.#rules.has(rule) ? rule(request) : undefined;
      return interceptor ? interceptor(request, proceed) : proceed();
    };
    return proceed();
  }
}

export function tooManyRequests(retryAfterSeconds: number): HttpReply {
  return { ...failure(429, 971, "Too many requests"), headers: { "retry-after": String(retryAfterSeconds) } };
}

function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
