// JSON requests to the API server on client-node's authentication and HTTP layer. Its generated
// clients would give each kind a different shape, and cost tens of MiB for models that cfdns never uses.
import { HttpMethod, RequestContext, type ResponseBody } from "@kubernetes/client-node/dist/gen/http/http.js";
import { IsomorphicFetchHttpLibrary } from "@kubernetes/client-node/dist/gen/http/isomorphic-fetch.js";
import type { Logger } from "pino";
import { z } from "zod";
import { clip, printable } from "../dns/text.ts";
import { linesOf } from "./lines.ts";
import type { PooledConfig } from "./pooled-config.ts";

export const DEADLINE_MS = 20_000;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
const failureSchema = z.object({ message: z.string() });
const eventSchema = z.object({ type: z.string(), object: z.unknown() });

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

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
  /** For a list: leaves out all but each object's metadata. */
  readonly isMetadataOnly?: boolean;
}

export interface WatchOptions {
  readonly resourceVersion: string;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
  readonly onOpen: () => void;
  readonly onEvent: (event: WatchEvent) => void;
}

export type WatchEvent = z.infer<typeof eventSchema>;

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
  readonly #log: Logger | undefined;

  constructor(config: PooledConfig, log?: Logger) {
    this.#log = log;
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
  async request(method: Method, path: string, options: RequestOptions = {}): Promise<unknown> {
    const body = await this.#send(method, path, options, AbortSignal.timeout(options.deadlineMs ?? DEADLINE_MS));
    return JSON.parse(await body.text().catch(this.#noReply));
  }

  /**
   * Resolves when the server or `signal` ends the watch. Rejects when it breaks or outlives its timeout in silence,
   * and on a line that is no event or a callback that throws, both of which client-node's `Watch` would swallow.
   */
  async watch(path: string, { resourceVersion, timeoutSeconds, signal, onOpen, onEvent }: WatchOptions): Promise<void> {
    if (signal.aborted) return;
    const connection = new AbortController();
    const close = (): void => connection.abort();
    const silence = setTimeout(
      () => connection.abort(new Error("the connection went silent")),
      (timeoutSeconds + 5) * 1000,
    );
    signal.addEventListener("abort", close);
    try {
      const query = {
        watch: "true",
        allowWatchBookmarks: "true",
        resourceVersion,
        timeoutSeconds: `${timeoutSeconds}`,
      };
      const body = await this.#send("GET", path, { query }, connection.signal);
      silence.refresh();
      onOpen();
      for await (const line of linesOf(this.#chunks(body, signal))) {
        silence.refresh();
        onEvent(eventSchema.parse(JSON.parse(line)));
      }
    } catch (error) {
      if (!(signal.aborted && hasStatus(error, 0))) throw error;
    } finally {
      clearTimeout(silence);
      signal.removeEventListener("abort", close);
      close();
    }
  }

  async *#chunks(body: ResponseBody, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    try {
      yield* body.stream() ?? [];
    } catch (error) {
      // A watch that we ended says nothing about the pool.
      if (!signal.aborted) this.#noReply(error);
    }
  }

  /** Returns the body of a success. */
  async #send(method: Method, path: string, options: RequestOptions, signal: AbortSignal): Promise<ResponseBody> {
    const context = new RequestContext(this.server + path, HttpMethod[method]);
    for (const [name, value] of Object.entries(options.query ?? {})) if (value) context.setQueryParam(name, value);
    context.setHeaderParam("Accept", options.isMetadataOnly ? METADATA_ONLY : "application/json");
    // Compressing a large status costs the API server more time than it saves.
    context.setHeaderParam("Accept-Encoding", "identity");
    context.setHeaderParam("User-Agent", "cfdns");
    context.setSignal(signal);
    if (options.body !== undefined) {
      context.setHeaderParam("Content-Type", method === "PATCH" ? "application/merge-patch+json" : "application/json");
      context.setBody(JSON.stringify(options.body));
    }
    await this.#config.applySecurityAuthentication(context).catch(this.#noReply);
    const began = Date.now();
    const { httpStatusCode: status, body } = await this.#http.send(context).toPromise().catch(this.#noReply);
    this.#log?.debug({ method, path, query: options.query, status, ms: Date.now() - began }, "Kubernetes request");
    if (status < 300) return body;
    if (status === 401) this.#config.noteRefusal(context);
    throw new KubeError(status, failureMessage(status, await body.text().catch(this.#noReply)));
  }

  readonly #noReply = (cause: unknown): never => {
    this.#config.renewPool();
    const { message, cause: inner } = cause as Error;
    throw new KubeError(0, inner instanceof Error ? inner.message : message, { cause });
  };
}
