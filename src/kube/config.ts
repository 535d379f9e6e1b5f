import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import type { RequestContext } from "@kubernetes/client-node/dist/gen/http/http.js";

/** client-node opens a new TLS connection for each request; this shares them. */
export class PooledConfig extends KubeConfig {
  #pool: ReturnType<RequestContext["getDispatcher"]>;

  override async applySecurityAuthentication(context: RequestContext): Promise<void> {
    await super.applySecurityAuthentication(context);
    this.#pool ??= context.getDispatcher();
    if (this.#pool) context.setDispatcher(this.#pool);
  }

  /** After a fault, the pool's other connections may be dead too, or its client certificate expired. */
  renewPool(): void {
    this.#pool = undefined;
  }
}

export interface ConfigSources {
  /** From `--kubeconfig`. */
  readonly file: string | undefined;
  /** The value of `KUBECONFIG`: one or more files. */
  readonly files: string | undefined;
  readonly inCluster: boolean;
  readonly home: string;
}

function loadFile(file: string): PooledConfig {
  const config = new PooledConfig();
  if (!existsSync(file)) throw new Error(`the kubeconfig ${file} does not exist`);
  try {
    config.loadFromFile(file);
  } catch (cause) {
    // A YAML error goes on to quote the file, which holds credentials.
    throw new Error(`cannot read the kubeconfig ${file}: ${(cause as Error).message.split("\n")[0]}`, { cause });
  }
  return config;
}

function loadFiles([first = "", ...rest]: readonly string[]): PooledConfig {
  const config = loadFile(first);
  // As in kubectl, the first file to define a name wins.
  for (const other of rest.map(loadFile)) {
    config.clusters.push(...other.clusters);
    config.users.push(...other.users);
    config.contexts.push(...other.contexts);
    config.currentContext ||= other.currentContext;
  }
  if (!config.getCurrentCluster()) throw new Error(`the kubeconfig ${first} has no current context with a cluster`);
  return config;
}

/** client-node's own default would fall back to a guessed server. */
export function loadConfig({ file, files, inCluster, home }: ConfigSources): PooledConfig {
  if (file !== undefined) return loadFiles([file]);
  const listed = files?.split(delimiter).filter(Boolean) ?? [];
  if (listed.length > 0) return loadFiles(listed.some(existsSync) ? listed.filter(existsSync) : listed);
  if (inCluster) {
    const config = new PooledConfig();
    config.loadFromCluster();
    return config;
  }
  const homeFile = join(home, ".kube", "config");
  if (existsSync(homeFile)) return loadFiles([homeFile]);
  throw new Error(`no kubeconfig: pass --kubeconfig, set KUBECONFIG, run in a cluster, or create ${homeFile}`);
}
