// The container that the official Helm chart makes of its values.
import { z } from "zod";
import { quote } from "../../dns/text.ts";
import { type Fields, isFields } from "../../manifests/spelling.ts";
import { type Container, containerSchema, listOf, parseAt, scalar } from "./container.ts";
import { isSwitch } from "./flag-table.ts";
import type { Notes } from "./notes.ts";

export const CHART = "external-dns";

/** Those that differ from the program's own. */
const DEFAULTS: Fields = { sources: ["service", "ingress"], policy: "upsert-only" };

const FLAG_OF_VALUE = {
  sources: "source",
  policy: "policy",
  registry: "registry",
  txtOwnerId: "txt-owner-id",
  txtPrefix: "txt-prefix",
  txtSuffix: "txt-suffix",
  domainFilters: "domain-filter",
  excludeDomains: "exclude-domains",
  labelFilter: "label-filter",
  annotationFilter: "annotation-filter",
  annotationPrefix: "annotation-prefix",
  managedRecordTypes: "managed-record-types",
  gatewayNamespace: "gateway-namespace",
  enableGatewayListenerSets: "gateway-listener-sets",
  triggerLoopOnEvent: "events",
  interval: "interval",
  logLevel: "log-level",
  logFormat: "log-format",
};

/** They shape the pod and its surroundings, and no record. The last is the heading that `helm get values` prints. */
const POD_VALUES =
  `affinity automountServiceAccountToken commonLabels deploymentAnnotations deploymentStrategy dnsConfig
  dnsPolicy enabled extraContainers extraVolumeMounts extraVolumes fullnameOverride global hostAliases image
  imagePullSecrets initContainers livenessProbe nameOverride namespaceOverride nodeSelector podAnnotations podLabels
  podSecurityContext priorityClassName rbac readinessProbe replicaCount resources revisionHistoryLimit
  secretConfiguration securityContext service serviceAccount serviceMonitor shareProcessNamespace
  terminationGracePeriodSeconds tolerations topologySpreadConstraints`
    .split(/\s+/)
    .concat("USER-SUPPLIED VALUES");

const oneOrMore = z.union([scalar.transform((text) => [text]), listOf(scalar)], "expected a value or a list of values");

const valuesSchema = containerSchema.pick({ env: true, envFrom: true }).extend({
  provider: z.union(
    [z.string(), z.object({ name: z.string() }).transform(({ name }) => name)],
    "expected a provider's name, as in {name: cloudflare}",
  ),
  namespaced: z.boolean().nullish(),
  sourceNamespace: z.string().nullish(),
  extraArgs: z
    .union([listOf(scalar), z.record(z.string(), oneOrMore.nullable())], "expected a list of flags, or a map of them")
    .default([]),
});

const READ_VALUES = [...Object.keys(FLAG_OF_VALUE), ...Object.keys(valuesSchema.shape)];

export function looksLikeValues(fields: Fields): boolean {
  return [...READ_VALUES, ...POD_VALUES].some((key) => key in fields);
}

/** As Helm joins several values files: maps merge, and anything else is replaced. */
export function merged(base: Fields, overlay: Fields): Fields {
  const changed = Object.entries(overlay).map(([key, value]): [string, unknown] => {
    const earlier = base[key];
    return [key, isFields(earlier) && isFields(value) ? merged(earlier, value) : value];
  });
  return { ...base, ...Object.fromEntries(changed) };
}

export function deploymentName({ fullnameOverride, nameOverride }: Fields, release: string | undefined): string {
  if (typeof fullnameOverride === "string" && fullnameOverride) return fullnameOverride;
  const name = (typeof nameOverride === "string" && nameOverride) || CHART;
  if (release === undefined) return name;
  return release.includes(name) ? release : `${release}-${name}`;
}

function flagsOf(name: string, values: readonly string[] | null): string[] {
  return values?.map((value) => `--${name}=${value}`) ?? [`--${name}`];
}

/** A key with no value stands for a switch that is on. */
function flagsInMap(map: Record<string, string[] | null>): string[] {
  return Object.entries(map).flatMap(([key, values]) => {
    const name = key.replace(/^-+/, "");
    return flagsOf(name, isSwitch(name) && values?.join("") === "" ? null : values);
  });
}

export function containerOf(stated: Fields, where: string, namespace: string | undefined, notes: Notes): Container {
  if ("cloudflare" in stated) {
    throw new Error(`${where}: these values are another chart's, such as Bitnami's; pass the output of helm template`);
  }
  for (const key of Object.keys(stated).filter((each) => !READ_VALUES.includes(each) && !POD_VALUES.includes(each))) {
    notes.suspend(`the value ${quote(key)} is not known from the official chart, so its effect is not carried over`);
  }
  const values = { ...DEFAULTS, ...Object.fromEntries(Object.entries(stated).filter(([, value]) => value !== null)) };
  const { provider, namespaced, sourceNamespace, extraArgs, env, envFrom } = parseAt(where, valuesSchema, values);
  const watched = namespaced ? sourceNamespace || namespace : "";
  if (watched === undefined) throw new Error(`${where}: namespaced is true, so pass the release's namespace with -n`);
  const args = [
    `--provider=${provider}`,
    ...(watched ? [`--namespace=${watched}`] : []),
    ...Object.entries(FLAG_OF_VALUE).flatMap(([key, flag]) =>
      flagsOf(flag, parseAt(`${where}: ${key}`, oneOrMore, values[key] ?? []).filter(Boolean)),
    ),
    ...(Array.isArray(extraArgs) ? extraArgs : flagsInMap(extraArgs)),
  ];
  return { command: [], args, env, envFrom };
}
