// client-node gives each request its own TLS connection. This shares them, and the wait for a credential.
import type { OutgoingHttpHeaders } from "node:http";
import type { Agent, AgentOptions, RequestOptions } from "node:https";
import { isIP } from "node:net";
import { checkServerIdentity, createSecureContext } from "node:tls";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js";
import type { CredentialSource } from "./credential.ts";

/** Begins each message about a credential that could not be had. */
export const CREDENTIAL_FAULT = "cannot use the kubeconfig";
/** Shorter than the minute after which load balancers tend to drop a quiet connection. */
const IDLE_CONNECTION_MS = 30_000;

/** What makes a request an authenticated one. */
export interface Signature extends Pick<RequestOptions, "auth"> {
  readonly agent: Agent;
  readonly headers: OutgoingHttpHeaders;
}

interface Internals {
  readonly agentCache: Map<string, Agent>;
  createAgent(cluster: Cluster | null, options: AgentOptions): Agent;
}

function socksAgent(internals: Internals, cluster: Cluster, options: AgentOptions): Agent {
  // As with kubectl, the proxy resolves the server's name, which may be known only on its side.
  const proxyUrl = cluster.proxyUrl?.replace(/^socks5:/, "socks5h:").replace(/^socks4:/, "socks4a:");
  const agent = internals.createAgent({ ...cluster, proxyUrl }, options);
  // Its own use of the timeout would end quiet watches too. Node's, for idle connections, stays.
  return Object.assign(agent, { timeout: null });
}

function tlsOptions(
  { server }: Cluster,
  { ca, cert, key, servername, rejectUnauthorized = true }: RequestOptions,
): AgentOptions {
  const name = (servername ?? new URL(server).hostname).replace(/^\[|\]$/g, "");
  return {
    // As in kubectl, the cluster's CA is trusted even if it is an intermediate.
    secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: true }),
    rejectUnauthorized,
    // TLS may not announce an address, but the certificate is still checked against it.
    servername: isIP(name) ? "" : name,
    // As in kubectl, only alternative names count. Node would fall back on the common name.
    checkServerIdentity: (_host, certificate) =>
      checkServerIdentity(name, { ...certificate, subject: { ...certificate.subject, CN: "" } }),
  };
}

export class PooledConfig extends KubeConfig {
  readonly #source: CredentialSource | undefined;
  readonly #impersonation: OutgoingHttpHeaders;
  #pool: Agent | undefined;
  #certificate: string | undefined;
  #authorization: unknown;
  #signing: Promise<Signature> | undefined;

  constructor(source?: CredentialSource, impersonation: OutgoingHttpHeaders = {}) {
    super();
    this.#source = source;
    this.#impersonation = impersonation;
  }

  sign(): Promise<Signature> {
    this.#signing ??= this.#sign().finally(() => {
      this.#signing = undefined;
    });
    return this.#signing;
  }

  /** After a fault, the pool's other connections may be dead too. */
  renewPool(): void {
    this.#pool = undefined;
  }

  /** Drops the credential that got a 401, unless it has been replaced since the request went out. */
  noteRefusal({ headers }: Signature): void {
    if (headers.Authorization === this.#authorization) this.#source?.drop?.();
  }

  async #sign(): Promise<Signature> {
    const options: RequestOptions & { headers: OutgoingHttpHeaders } = { headers: { ...this.#impersonation } };
    try {
      await this.applyToHTTPSOptions(options);
      const { token, cert = options.cert, key = options.key } = (await this.#source?.read()) ?? {};
      if (token) options.headers.Authorization = `Bearer ${token}`;
      this.#authorization = options.headers.Authorization;
      return { agent: this.#poolFor({ ...options, cert, key }), headers: options.headers, auth: options.auth };
    } catch (cause) {
      // A certificate that cannot be parsed must not be kept until it expires.
      this.#source?.drop?.();
      throw new Error(`${CREDENTIAL_FAULT}: ${(cause as Error).message.trim()}`, { cause });
    }
  }

  /** A pool keeps the client certificate that it began with. Its connections share one parse of the certificates. */
  #poolFor(request: RequestOptions): Agent {
    if (this.#pool && request.cert?.toString() === this.#certificate) return this.#pool;
    const cluster = this.getCurrentCluster() as Cluster;
    const options = { ...tlsOptions(cluster, request), keepAlive: true, timeout: IDLE_CONNECTION_MS };
    // An HTTP proxy is asked for `host:port`, where an IPv6 address needs the brackets that a request takes off.
    const target = cluster.proxyUrl ? { host: new URL(cluster.server).hostname } : {};
    // client-node picks the agent that suits the cluster's proxy, but has no public way to give it options.
    const internals = this as unknown as Internals;
    internals.agentCache.clear();
    this.#pool = cluster.proxyUrl?.startsWith("socks")
      ? socksAgent(internals, cluster, options)
      : internals.createAgent(cluster, { ...options, ...target });
    this.#certificate = request.cert?.toString();
    return this.#pool;
  }
}
