import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { readCurrentContext } from "./kubeconfig.ts";
import { PooledConfig } from "./pooled-config.ts";

export interface ConfigSources {
  /** From `--kubeconfig`. */
  readonly file: string | undefined;
  /** The value of `KUBECONFIG`: one or more files. */
  readonly files: string | undefined;
  readonly inCluster: boolean;
  readonly home: string;
}

function loadFiles(files: readonly string[]): PooledConfig {
  const { context, cluster, user, source, impersonation } = readCurrentContext(files);
  const config = new PooledConfig(source, impersonation);
  config.loadFromOptions({ contexts: [context], clusters: [cluster], users: [user], currentContext: context.name });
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
