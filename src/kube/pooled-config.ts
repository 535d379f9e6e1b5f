// client-node gives each request its own TLS connection, and starts a credential plugin for each request that
// finds none cached. This shares both.
import type { AgentOptions } from "node:https";
import { type DispatcherOptions, KubeConfig } from "@kubernetes/client-node/dist/config.js";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js";
import { HttpMethod, RequestContext } from "@kubernetes/client-node/dist/gen/http/http.js";

/** Every request waits on the one plugin, so one that hangs must be given up. */
const CREDENTIAL_DEADLINE_MS = 20_000;

export class PooledConfig extends KubeConfig {
  #pool: ReturnType<RequestContext["getDispatcher"]>;
  #certificate: string | undefined;
  #authorization: string | undefined;
  #signing: Promise<RequestContext> | undefined;

  override async applySecurityAuthentication(context: RequestContext): Promise<void> {
    this.#signing ??= this.#sign().finally(() => {
      this.#signing = undefined;
    });
    const signed = await this.#signing;
    for (const [name, value] of Object.entries(signed.getHeaders())) context.setHeaderParam(name, value);
    this.#pool ??= signed.getDispatcher();
    if (this.#pool) context.setDispatcher(this.#pool);
  }

  /** A pool keeps the client certificate that it began with. */
  override createDispatcherOptions(cluster: Cluster | null, options: AgentOptions): DispatcherOptions {
    const certificate = options.cert?.toString();
    if (certificate !== this.#certificate) this.renewPool();
    this.#certificate = certificate;
    return super.createDispatcherOptions(cluster, options);
  }

  /** After a fault, the pool's other connections may be dead too. */
  renewPool(): void {
    this.#pool = undefined;
  }

  /** Drops the credential that got a 401, unless it has been replaced since the request went out. */
  noteRefusal(refused: RequestContext): void {
    if (refused.getHeaders().Authorization === this.#authorization) this.#dropCredential();
  }

  /** Setting the policy is client-node's only way to empty its cache of a plugin's answers. */
  #dropCredential(): void {
    this.setExecCredentialPluginPolicy(undefined);
  }

  /** A blank request with the current credentials. */
  async #sign(): Promise<RequestContext> {
    const signed = new RequestContext(this.getCurrentCluster()?.server ?? "", HttpMethod.GET);
    let timer: NodeJS.Timeout | undefined;
    try {
      await new Promise((resolve, reject) => {
        timer = setTimeout(
          reject,
          CREDENTIAL_DEADLINE_MS,
          new Error(`its plugin gave no answer within ${CREDENTIAL_DEADLINE_MS / 1000} s`),
        );
        super.applySecurityAuthentication(signed).then(resolve, reject);
      });
    } catch (error) {
      // client-node caches even an answer that it cannot use.
      this.#dropCredential();
      // A JSON error quotes its plugin's output, which may be a token.
      const reason = error instanceof SyntaxError ? "the plugin's output is not JSON" : (error as Error).message.trim();
      throw new Error(`cannot use the kubeconfig: ${reason || "its plugin failed"}`);
    } finally {
      clearTimeout(timer);
    }
    this.#authorization = signed.getHeaders().Authorization;
    return signed;
  }
}
