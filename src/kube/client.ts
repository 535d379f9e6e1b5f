// JSON requests to the API server on client-node's authentication and HTTP layer. Its generated
// clients would give each kind a different shape, and cost tens of MiB for models that cfdns never uses.
import { HttpMethod, RequestContext } from "@kubernetes/client-node/dist/gen/http/http.js";
import { IsomorphicFetchHttpLibrary } from "@kubernetes/client-node/dist/gen/http/isomorphic-fetch.js";
import { Watch } from "@kubernetes/client-node/dist/watch.js";
import { z } from "zod";
import { clip, printable } from "../dns/text.ts";
import type { PooledConfig } from "./config.ts";

export const DEADLINE_MS = 20_000;
const failureSchema = z.object({ message: z.string() });

/** `status` is 0 when no reply arrived. */
export class KubeError extends Error {
  readonly status: number;

  constructor(status: number, message: string, options?: ErrorOptions) {
    super(printable(clip(message, 500)), options);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** For `catch`, where a missing object is an answer. */
export function unlessMissing(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

export interface RequestOptions {
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  readonly deadlineMs?: number;
}

export interface WatchOptions {
  readonly resourceVersion: string;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
  readonly onOpen: () => void;
  readonly onEvent: (type: string, object: unknown) => void;
}

function noReply(cause: unknown): KubeError {
  const { message, cause: inner, statusCode = 0 } = cause as Error & { statusCode?: number };
  return new KubeError(statusCode, inner instanceof Error ? inner.message : message, { cause });
}

function failureMessage(status: number, text: string): string {
  try {
    return failureSchema.parse(JSON.parse(text)).message;
  } catch {
    return `HTTP ${status}`;
  }
}

export class KubeClient {
  readonly #config: PooledConfig;
  readonly #http = new IsomorphicFetchHttpLibrary();

  constructor(config: PooledConfig) {
    this.#config = config;
  }

  get server(): string {
    return this.#config.getCurrentCluster()?.server.replace(/\/$/, "") ?? "";
  }

  /** The namespace of the current context. */
  get namespace(): string {
    return this.#config.getContextObject(this.#config.getCurrentContext())?.namespace ?? "default";
  }

  /** A PATCH is a merge patch. */
  async request(
    method: "GET" | "POST" | "PUT" | "PATCH",
    path: string,
    options: RequestOptions = {},
  ): Promise<unknown> {
    const context = new RequestContext(this.server + path, HttpMethod[method]);
    for (const [name, value] of Object.entries(options.query ?? {})) if (value) context.setQueryParam(name, value);
    context.setHeaderParam("Accept", "application/json");
    // Compressing a large status costs the API server more time than it saves.
    context.setHeaderParam("Accept-Encoding", "identity");
    context.setHeaderParam("User-Agent", "cfdns");
    context.setSignal(AbortSignal.timeout(options.deadlineMs ?? DEADLINE_MS));
    if (options.body !== undefined) {
      context.setHeaderParam("Content-Type", method === "PATCH" ? "application/merge-patch+json" : "application/json");
      context.setBody(JSON.stringify(options.body));
    }
    const { status, text } = await this.#exchange(context);
    if (status < 300) return JSON.parse(text);
    if (status === 401) this.#config.renewPool();
    throw new KubeError(status, failureMessage(status, text));
  }

  /** Resolves when the server or `signal` ends the watch, and rejects when it breaks or outlives its timeout in silence. */
  watch(path: string, { resourceVersion, timeoutSeconds, signal, onOpen, onEvent }: WatchOptions): Promise<void> {
    // The field is private in the types, but it is the only way to set how long a watch may be silent.
    const watch = new Watch(this.#config);
    Object.assign(watch, { requestTimeoutMs: (timeoutSeconds + 5) * 1000 });
    return new Promise((resolve, reject) => {
      const end = (error: unknown): void => {
        if (!error || signal.aborted) return resolve();
        this.#config.renewPool();
        reject(noReply(error));
      };
      // Without waiting for `Watch`, which cannot be interrupted while it connects.
      signal.addEventListener("abort", () => resolve());
      const deliver = (type: string, object: unknown): void => {
        if (!signal.aborted) onEvent(type, object);
      };
      watch
        .watch(path, { resourceVersion, timeoutSeconds, allowWatchBookmarks: true }, deliver, end)
        .then((connection) => {
          if (signal.aborted) connection.abort();
          signal.addEventListener("abort", () => connection.abort());
          if (!connection.signal.aborted) onOpen();
        }, end);
    });
  }

  async #exchange(context: RequestContext): Promise<{ status: number; text: string }> {
    try {
      await this.#config.applySecurityAuthentication(context);
      const response = await this.#http.send(context).toPromise();
      return { status: response.httpStatusCode, text: await response.body.text() };
    } catch (error) {
      this.#config.renewPool();
      throw noReply(error);
    }
  }
}
