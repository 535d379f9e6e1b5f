import { once } from "node:events";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { LOOPBACK } from "../loopback.ts";

/** Enough to address an object, or with no name, a collection. */
export interface Ref {
  apiVersion: string;
  kind: string;
  metadata?: { name?: string; namespace?: string };
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

export class KubeError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** For `.catch`: a 404 becomes undefined. */
export function ignoreNotFound(error: unknown): undefined {
  if (error instanceof KubeError && error.status === 404) return undefined;
  throw error;
}

export function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (singular.endsWith("s")) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}

export function collectionPath({ apiVersion, kind, metadata }: Ref): string {
  const root = apiVersion === "v1" ? "/api" : "/apis";
  const scope = metadata?.namespace ? `/namespaces/${metadata.namespace}` : "";
  return `${root}/${apiVersion}${scope}/${pluralOf(kind)}`;
}

export function objectPath(ref: Ref): string {
  if (!ref.metadata?.name) throw new Error(`This ${ref.kind} has no name`);
  return `${collectionPath(ref)}/${ref.metadata.name}`;
}

const CONTENT_TYPES: Record<string, string> = { PATCH: "application/merge-patch+json" };

/** Plain JSON over HTTPS, so that tests share no code with the client they are checking. */
export class KubeClient {
  readonly #port: number;
  readonly #token: string;
  readonly #agent: Agent;

  constructor({ port, ca, token }: { port: number; ca: string; token: string }) {
    this.#port = port;
    this.#token = token;
    this.#agent = new Agent({ ca, keepAlive: true, maxSockets: 32 });
  }

  async request<T = KubeObject>(
    method: string,
    path: string,
    body?: unknown,
    contentType = CONTENT_TYPES[method] ?? "application/json",
  ): Promise<T> {
    const payload = body === undefined ? "" : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${this.#token}`,
      "content-type": contentType,
      "content-length": Buffer.byteLength(payload),
    };
    const signal = AbortSignal.timeout(60_000);
    const sent = request({ host: LOOPBACK, port: this.#port, agent: this.#agent, method, path, headers, signal });
    const [response] = await once(sent.end(payload), "response");
    // A later failure also ends the response, and is reported from there.
    sent.on("error", () => {});
    const raw = await text(response);
    const reply = response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(raw) : raw;
    if (response.statusCode >= 300) {
      throw new KubeError(response.statusCode, `${method} ${path}: ${reply.message ?? raw}`);
    }
    return reply;
  }

  /** Unknown fields are refused, so that a typing mistake in a test is not silently dropped. */
  create<T extends Ref>(object: T, { dryRun = false } = {}): Promise<T & KubeObject> {
    const query = `fieldValidation=Strict${dryRun ? "&dryRun=All" : ""}`;
    return this.request("POST", `${collectionPath(object)}?${query}`, object);
  }

  /** Server-side apply. */
  apply<T extends Ref>(object: T): Promise<T & KubeObject> {
    const path = `${objectPath(object)}?fieldManager=test&force=true`;
    return this.request("PATCH", path, object, "application/apply-patch+yaml");
  }

  get<T extends Ref>(ref: T): Promise<T & KubeObject> {
    return this.request("GET", objectPath(ref));
  }

  async list<T = KubeObject>(ref: Ref): Promise<T[]> {
    const { items } = await this.request<{ items: T[] }>("GET", collectionPath(ref));
    return items.map((item) => ({ apiVersion: ref.apiVersion, kind: ref.kind, ...item }));
  }

  /** A JSON merge patch: null removes a field, and a list is replaced whole. */
  patch<T extends Ref>(ref: T, patch: object): Promise<T & KubeObject> {
    return this.request("PATCH", `${objectPath(ref)}?fieldValidation=Strict`, patch);
  }

  patchStatus<T extends Ref>(ref: T, status: object): Promise<T & KubeObject> {
    return this.request("PATCH", `${objectPath(ref)}/status`, { status });
  }

  annotate<T extends Ref>(ref: T, annotations: Record<string, string | null>): Promise<T & KubeObject> {
    return this.patch(ref, { metadata: { annotations } });
  }

  async delete(ref: Ref): Promise<void> {
    await this.request("DELETE", objectPath(ref));
  }

  close(): void {
    this.#agent.destroy();
  }
}
