// The process's environment variables, read in this one place.
import { homedir } from "node:os";
import { sdkTransport, type Transport } from "../cloudflare/transport.ts";
import { quote } from "../dns/text.ts";
import { KubeClient } from "../kube/client.ts";
import { loadConfig } from "../kube/config.ts";

export function connectToCluster(kubeconfig: string | undefined): KubeClient {
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  return new KubeClient(
    loadConfig({ file: kubeconfig, files: KUBECONFIG, inCluster: Boolean(KUBERNETES_SERVICE_HOST), home: homedir() }),
  );
}

export function cloudflareConnector(): (token: string) => Transport {
  const baseUrl = process.env.CLOUDFLARE_BASE_URL?.trim() || undefined;
  if (baseUrl !== undefined && !/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) {
    throw new Error(`CLOUDFLARE_BASE_URL ${quote(baseUrl)} is not an http or https URL`);
  }
  return (token) => sdkTransport(token, baseUrl);
}
