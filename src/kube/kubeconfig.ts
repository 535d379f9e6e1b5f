// Reads the current context out of kubeconfig files. As in kubectl, entries that it does not use may be broken.
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import {
  type Cluster,
  type Context,
  newClusters,
  newUsers,
  type User,
} from "@kubernetes/client-node/dist/config_types.js";
import { loadAll } from "js-yaml";
import { z } from "zod";
import { describeIssue } from "../api/gateway.ts";
import { quote } from "../dns/text.ts";

const name = z.coerce.string();
const entries = z.array(z.looseObject({ name }).catch({ name: "" })).catch([]);
const fileSchema = z.object({
  "current-context": name.nullish(),
  contexts: entries,
  clusters: entries,
  users: entries,
});

const contextSchema = z.object({ cluster: name.nullish(), user: name.nullish(), namespace: name.nullish() });
const path = z.string().nullish();
const clusterSchema = z.looseObject({ server: z.string().min(1), "certificate-authority": path });
const userSchema = z.looseObject({
  tokenFile: path,
  "client-certificate": path,
  "client-key": path,
  exec: z.looseObject({ command: z.string().min(1) }).nullish(),
});

type File = z.infer<typeof fileSchema> & { readonly path: string };

interface Entry<T> {
  readonly body: T;
  /** Paths are relative to the file that holds the entry. */
  readonly locate: (path: string | null | undefined) => string | undefined;
}

export interface Identity {
  readonly user: User;
  /** client-node does not know this field. */
  readonly tokenFile?: string;
}

export interface CurrentContext extends Identity {
  readonly context: Context;
  readonly cluster: Cluster;
}

function readFile(path: string): File {
  if (!existsSync(path)) throw new Error(`the kubeconfig ${path} does not exist`);
  try {
    // An empty file among several is no fault, and `load` would refuse it.
    const [document] = loadAll(readFileSync(path, "utf8"));
    return { ...fileSchema.parse(document ?? {}), path };
  } catch (cause) {
    // A YAML error goes on to quote the file, which holds credentials.
    const reason = cause instanceof z.ZodError ? describeIssue(cause) : (cause as Error).message.split("\n")[0];
    throw new Error(`cannot read the kubeconfig ${path}: ${reason}`, { cause });
  }
}

/** As in kubectl, the first file to define a name wins. */
function find<T>(
  files: readonly File[],
  kind: "context" | "cluster" | "user",
  name: string,
  schema: z.ZodType<T>,
): Entry<T> {
  for (const file of files) {
    const entry = file[`${kind}s`].find((each) => each.name === name);
    if (!entry) continue;
    const { data, error } = schema.safeParse(entry[kind] ?? {});
    if (error)
      throw new Error(`the kubeconfig ${file.path} has a broken ${kind} ${quote(name)}: ${describeIssue(error)}`);
    return { body: data, locate: (path) => (path ? resolve(dirname(file.path), path) : undefined) };
  }
  throw new Error(`the kubeconfig ${files.map(({ path }) => path).join(", ")} has no ${kind} ${quote(name)}`);
}

function clusterOf(files: readonly File[], name: string): Cluster {
  const { body, locate } = find(files, "cluster", name, clusterSchema);
  const [cluster] = newClusters([{ name, cluster: body }]) as [Cluster];
  return { ...cluster, caFile: locate(body["certificate-authority"]) };
}

function identityOf(files: readonly File[], name: string): Identity {
  const { body, locate } = find(files, "user", name, userSchema);
  const [parsed] = newUsers([{ name, user: body }]) as [User];
  const user = { ...parsed, certFile: locate(body["client-certificate"]), keyFile: locate(body["client-key"]) };
  const { tokenFile, exec } = body;
  // As in kubectl, the file wins over a token or a plugin beside it.
  if (tokenFile) return { user: { ...user, token: undefined, exec: undefined }, tokenFile: locate(tokenFile) };
  // A bare command is looked for on PATH.
  return { user: exec?.command.includes(sep) ? { ...user, exec: { ...exec, command: locate(exec.command) } } : user };
}

export function readCurrentContext(paths: readonly string[]): CurrentContext {
  const files = paths.map(readFile);
  const name = files.map((file) => file["current-context"]).find(Boolean);
  if (!name) throw new Error(`the kubeconfig ${paths.join(", ")} has no current context`);
  const { cluster, user, namespace } = find(files, "context", name, contextSchema).body;
  if (!cluster) throw new Error(`the kubeconfig ${paths.join(", ")} has no cluster in its context ${quote(name)}`);
  // With no user at all, client-node would leave out the cluster's TLS settings.
  const identity = user ? identityOf(files, user) : { user: { name: "anonymous" } };
  return {
    context: { name, cluster, user: identity.user.name, namespace: namespace || undefined },
    cluster: clusterOf(files, cluster),
    ...identity,
  };
}
