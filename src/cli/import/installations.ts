// Finds external-dns among Deployments, Flux HelmReleases and Helm values.
import { z } from "zod";
import { describeIssue } from "../../api/gateway.ts";
import { keyOf } from "../../api/metadata.ts";
import { firstFew, quote } from "../../dns/text.ts";
import { type Fields, isFields } from "../../manifests/spelling.ts";
import type { ResourceName } from "../flags.ts";
import { containerSchema, type Installation, parseAt } from "./container.ts";
import { CHART, containerOf, deploymentName, looksLikeValues, merged } from "./values.ts";

/** An object of the input, or a document of Helm values. */
export interface Found {
  readonly object: Fields;
  readonly where: string;
}

const IMAGE = /(?:^|\/)external-dns(?:[:@][^/]*)?$/;

const text = z.string().nullish();
const fields = z.record(z.string(), z.unknown());
export const identitySchema = z.object({ metadata: z.object({ name: z.string(), namespace: text }) });

const deploymentSchema = identitySchema.extend({
  spec: z.object({ template: z.object({ spec: z.object({ containers: z.array(fields) }) }) }),
});

const releaseSchema = identitySchema.extend({
  spec: z.object({
    chart: z.object({ spec: z.object({ chart: z.string() }) }).nullish(),
    chartRef: z.object({ name: z.string() }).nullish(),
    releaseName: text,
    targetNamespace: text,
    values: fields.nullish(),
    valuesFrom: z.array(z.unknown()).nullish(),
    postRenderers: z.array(z.unknown()).nullish(),
  }),
});

function inDeployment({ object, where }: Found, namespace: string | undefined): Installation[] {
  const { data } = deploymentSchema.safeParse(object);
  const containers = data?.spec.template.spec.containers ?? [];
  const container =
    containers.find(({ image }) => typeof image === "string" && IMAGE.test(image.trim())) ??
    containers.find(({ name }) => name === CHART);
  if (!data || !container) return [];
  return [
    {
      kind: "Deployment",
      name: data.metadata.name,
      namespace: data.metadata.namespace || namespace,
      container: () => parseAt(`${where}: the container`, containerSchema, container),
    },
  ];
}

function fromValues(values: Fields, where: string, home: string | undefined, release?: string): Installation {
  const { namespaceOverride } = values;
  const namespace = (typeof namespaceOverride === "string" && namespaceOverride) || home;
  return {
    kind: release === undefined ? "Helm values" : "HelmRelease",
    name: deploymentName(values, release),
    namespace,
    container: (notes) => containerOf(values, where, namespace, notes),
  };
}

function installsChart({ chart, chartRef, values }: z.infer<typeof releaseSchema>["spec"]): boolean {
  if ((chart?.spec.chart ?? chartRef?.name)?.includes(CHART)) return true;
  // A chartRef is often named after the release, as in `cloudflare-dns`, and not after the chart.
  const provider = chartRef && values?.provider;
  return (isFields(provider) ? provider.name : provider) === "cloudflare";
}

function inRelease({ object, where }: Found, namespace: string | undefined): Installation[] {
  const { data } = releaseSchema.safeParse(object);
  if (!data || !installsChart(data.spec)) return [];
  const { metadata, spec } = data;
  const release = spec.releaseName || [spec.targetNamespace, metadata.name].filter(Boolean).join("-");
  const found = fromValues(spec.values ?? {}, where, spec.targetNamespace || metadata.namespace || namespace, release);
  const unseen = (["valuesFrom", "postRenderers"] as const).find((field) => spec[field]?.length);
  const refuse = (): never => {
    throw new Error(
      `${where}: spec.${unseen} may change any setting; leave -f out to read the Deployment in the cluster`,
    );
  };
  return [unseen ? { ...found, container: refuse } : found];
}

function inValues(objects: readonly Found[], namespace: string | undefined): Installation[] {
  const documents = objects.flatMap(({ object, where }) => {
    // A chart that wraps the official one keeps its values under the chart's name.
    const values = isFields(object[CHART]) ? object[CHART] : object;
    return object.kind === undefined && looksLikeValues(values) ? [{ values, where }] : [];
  });
  if (documents.length === 0) return [];
  const values = documents.map((document) => document.values).reduce(merged);
  return [fromValues(values, documents.map(({ where }) => where).join(" and "), namespace)];
}

function whyNone(objects: readonly Found[]): string {
  for (const { object, where } of objects.filter((each) => each.object.kind === "Deployment")) {
    const { error } = deploymentSchema.safeParse(object);
    if (error) return `${where}: ${describeIssue(error)}`;
  }
  const kinds = new Set(objects.map(({ object: { kind } }) => (typeof kind === "string" ? quote(kind) : "none")));
  const seen = kinds.size > 0 ? `the kinds there are: ${firstFew([...kinds], 10)}` : "there is nothing to read";
  return `it takes a Deployment with an image or container of that name, or with -f also a HelmRelease or the official chart's values; ${seen}`;
}

/** At least one. `namespace` is for objects that state none. */
export function installationsIn(
  objects: readonly Found[],
  namespace: string | undefined,
  place: string,
): Installation[] {
  const ofKind = (kind: string): Found[] => objects.filter(({ object }) => object.kind === kind);
  const all = [
    ...ofKind("Deployment").flatMap((found) => inDeployment(found, namespace)),
    ...ofKind("HelmRelease").flatMap((found) => inRelease(found, namespace)),
    ...inValues(objects, namespace),
  ];
  if (all.length > 0) return all;
  throw new Error(`found no external-dns in ${place}: ${whyNone(objects)}`);
}

export function chooseOne(all: readonly Installation[], wanted: ResourceName | undefined, place: string): Installation {
  const list = (some: readonly Installation[]): string =>
    firstFew(
      some.map(({ kind, namespace = "", name }) => `${keyOf({ namespace, name })} (${kind})`),
      10,
    );
  const fitting = all.filter(
    ({ name, namespace }) => !wanted || (wanted.name === name && (wanted.namespace ?? namespace) === namespace),
  );
  const [first, second] = fitting;
  if (first && !second) return first;
  if (first) {
    const areCopies = fitting.every(({ name, namespace }) => name === first.name && namespace === first.namespace);
    const advice = areCopies ? "pass only one of them" : "choose one with --name";
    throw new Error(`there are several external-dns in ${place}: ${list(fitting)}; ${advice}`);
  }
  throw new Error(`--name fits no external-dns in ${place}; there is ${list(all)}`);
}
