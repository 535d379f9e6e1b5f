// What cfdns keeps of Gateway API objects. A malformed one is kept too, flagged, so that it holds its names.

import { z } from "zod";
import { KEYS } from "../keys/registry.ts";
import { looksMeantForUs } from "./ignored-annotations.ts";
import { identitySchema, type Metadata, type ObjectName, type StringMap, stringMapSchema } from "./metadata.ts";
import type { SourceObject } from "./source-object.ts";
import { sourceObjectOf } from "./source-object.ts";

export const GATEWAY_GROUP = "gateway.networking.k8s.io";
export const EXPERIMENTAL_GATEWAY_GROUP = "gateway.networking.x-k8s.io";
export const ROUTE_KINDS = ["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"] as const;
export type RouteKind = (typeof ROUTE_KINDS)[number];
export const PARENT_KINDS = ["Gateway", "ListenerSet", "XListenerSet"] as const;
export type ParentKind = (typeof PARENT_KINDS)[number];

const parentRefSchema = z.object({
  group: z.string().default(GATEWAY_GROUP),
  kind: z.string().default("Gateway"),
  namespace: z.string().optional(),
  name: z.string(),
  sectionName: z.string().optional(),
  port: z.number().optional(),
});

const selectorSchema = z.object({
  matchLabels: stringMapSchema.optional(),
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
    .optional(),
});

const namespacePolicySchema = z.object({ from: z.string().optional(), selector: selectorSchema.optional() });

const listenerSchema = z.object({
  name: z.string(),
  protocol: z.string(),
  port: z.number().optional(),
  hostname: z.string().optional(),
  tls: z.object({ mode: z.string().optional() }).optional(),
  allowedRoutes: z
    .object({
      namespaces: namespacePolicySchema.optional(),
      kinds: z.array(z.object({ group: z.string().default(GATEWAY_GROUP), kind: z.string() })).optional(),
    })
    .optional(),
});

const conditionsSchema = z
  .array(
    z.object({
      type: z.string(),
      status: z.string(),
      reason: z.string().optional(),
      observedGeneration: z.number().optional(),
    }),
  )
  .nullish();

const parentStatusSchema = z.object({ parentRef: parentRefSchema, conditions: conditionsSchema });

const routeSchema = z.object({
  spec: z.object({ parentRefs: z.array(parentRefSchema).nullish(), hostnames: z.array(z.string()).nullish() }),
  status: z.object({ parents: z.array(parentStatusSchema).nullish() }).nullish(),
});

const gatewaySchema = z.object({
  spec: z.object({
    listeners: z.array(listenerSchema),
    allowedListeners: z.object({ namespaces: namespacePolicySchema.optional() }).optional(),
  }),
  status: z
    .object({
      addresses: z.array(z.object({ type: z.string().optional(), value: z.string() })).nullish(),
      conditions: conditionsSchema,
    })
    .nullish(),
});

const listenerSetSchema = z.object({
  spec: z.object({ parentRef: parentRefSchema, listeners: z.array(listenerSchema) }),
  status: z.object({ conditions: conditionsSchema }).nullish(),
});

const grantSchema = z.object({
  spec: z.object({
    from: z.array(z.object({ group: z.string().default(""), kind: z.string(), namespace: z.string() })),
    to: z.array(z.object({ group: z.string().default(""), kind: z.string(), name: z.string().optional() })),
  }),
});

export type LabelSelector = z.infer<typeof selectorSchema>;
export type NamespacePolicy = z.infer<typeof namespacePolicySchema>;
export type Listener = z.infer<typeof listenerSchema>;
type StatedParentRef = z.infer<typeof parentRefSchema>;

export interface ParentRef extends StatedParentRef {
  readonly namespace: string;
  /** The reason of a current `Accepted=False` from this parent. */
  readonly rejection?: string;
}

interface MaybeMalformed extends ObjectName {
  readonly malformed?: string;
}

export interface Route extends SourceObject<RouteKind> {
  readonly hostnames: readonly string[];
  readonly parents: readonly ParentRef[];
}

/** What routes attach to. */
export interface ListenerOwner extends MaybeMalformed {
  readonly uid: string;
  readonly annotations: StringMap;
  readonly listeners: readonly Listener[];
  /** The reason of its own current `Accepted=False`. */
  readonly rejection?: string;
}

export interface Gateway extends ListenerOwner {
  readonly allowedListeners?: NamespacePolicy;
  readonly addresses: readonly string[];
}

export interface ListenerSet extends ListenerOwner {
  readonly parent?: ParentRef;
}

export interface Grant extends ObjectName, Readonly<z.infer<typeof grantSchema>["spec"]> {}

export interface Namespace extends ObjectName {
  readonly labels: StringMap;
}

export function describeIssue(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`)[0] ?? error.message;
}

function annotationsWhere(annotations: StringMap | undefined, keep: (key: string) => boolean): StringMap {
  return Object.fromEntries(Object.entries(annotations ?? {}).filter(([key]) => keep(key)));
}

function sameParent(a: StatedParentRef, b: StatedParentRef, namespace: string): boolean {
  const fields = ["group", "kind", "name", "sectionName", "port"] as const;
  return (a.namespace ?? namespace) === (b.namespace ?? namespace) && fields.every((field) => a[field] === b[field]);
}

function rejectionIn(conditions: z.infer<typeof conditionsSchema>, { generation }: Metadata): string | undefined {
  const refusal = conditions?.find(
    (c) => c.type === "Accepted" && c.status === "False" && (c.observedGeneration ?? generation) >= generation,
  );
  return refusal && (refusal.reason ?? "");
}

export function toRoute(kind: RouteKind, object: unknown): Route {
  const { metadata } = identitySchema.parse(object);
  const { namespace } = metadata;
  const { data, error } = routeSchema.safeParse(object);
  const rejectionBy = (parent: StatedParentRef): string | undefined => {
    const conditions = data?.status?.parents
      ?.filter(({ parentRef }) => sameParent(parentRef, parent, namespace))
      .flatMap((status) => status.conditions ?? []);
    return rejectionIn(conditions, metadata);
  };
  return {
    ...sourceObjectOf(kind, metadata),
    hostnames: data?.spec.hostnames ?? [],
    parents: (data?.spec.parentRefs ?? []).map((parent) => ({
      group: parent.group,
      kind: parent.kind,
      namespace: parent.namespace ?? namespace,
      name: parent.name,
      sectionName: parent.sectionName,
      port: parent.port,
      rejection: rejectionBy(parent),
    })),
    malformed: error && describeIssue(error),
  };
}

export function toGateway(object: unknown): Gateway {
  const { metadata } = identitySchema.parse(object);
  const { namespace, name, uid, annotations } = metadata;
  const { data, error } = gatewaySchema.safeParse(object);
  return {
    namespace,
    name,
    uid,
    annotations: annotationsWhere(annotations, looksMeantForUs),
    rejection: rejectionIn(data?.status?.conditions, metadata),
    listeners: data?.spec.listeners ?? [],
    allowedListeners: data?.spec.allowedListeners?.namespaces,
    // Other address types, such as NamedAddress, mean something only to the Gateway's implementation.
    addresses: (data?.status?.addresses ?? [])
      .filter(({ type }) => type === undefined || type === "IPAddress" || type === "Hostname")
      .map(({ value }) => value),
    malformed: error && describeIssue(error),
  };
}

export function toListenerSet(object: unknown): ListenerSet {
  const { metadata } = identitySchema.parse(object);
  const { namespace, name, uid, annotations } = metadata;
  const { data, error } = listenerSetSchema.safeParse(object);
  return {
    namespace,
    name,
    uid,
    annotations: annotationsWhere(annotations, looksMeantForUs),
    rejection: rejectionIn(data?.status?.conditions, metadata),
    parent: data && { ...data.spec.parentRef, namespace: data.spec.parentRef.namespace ?? namespace },
    listeners: data?.spec.listeners ?? [],
    malformed: error && describeIssue(error),
  };
}

export function toGrant(object: unknown): Grant {
  const { namespace, name } = identitySchema.parse(object).metadata;
  return { namespace, name, from: [], to: [], ...grantSchema.safeParse(object).data?.spec };
}

export function toNamespace(object: unknown): Namespace {
  const { name, labels } = identitySchema.parse(object).metadata;
  return { namespace: "", name, labels: { ...labels, [KEYS.namespaceName]: name } };
}
