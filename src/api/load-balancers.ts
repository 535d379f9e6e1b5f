// What cfdns keeps of the two kinds that have a load balancer: Ingress and Service.

import { z } from "zod";
import { KEYS } from "../keys/registry.ts";
import { describeIssue } from "./gateway.ts";
import { looksMeantForUs } from "./ignored-annotations.ts";
import { identitySchema } from "./metadata.ts";
import type { SourceObject } from "./source-object.ts";
import { sourceObjectOf } from "./source-object.ts";

const balancerSchema = z.object({ ip: z.string().optional(), hostname: z.string().optional() });
const statusSchema = z.object({ loadBalancer: z.object({ ingress: z.array(balancerSchema).nullish() }).nullish() });

const ingressSchema = z.object({
  spec: z.object({
    ingressClassName: z.string().optional(),
    rules: z.array(z.object({ host: z.string().optional() })).nullish(),
    tls: z.array(z.object({ hosts: z.array(z.string()).nullish() })).nullish(),
  }),
  status: statusSchema.nullish(),
});

const serviceSchema = z.object({
  spec: z.object({
    type: z.string().optional(),
    externalName: z.string().optional(),
    externalIPs: z.array(z.string()).nullish(),
  }),
  status: statusSchema.nullish(),
});

export interface LoadBalanced<K extends "Ingress" | "Service" = "Ingress" | "Service"> extends SourceObject<K> {
  /** The IP addresses and hostnames of its load balancer. */
  readonly addresses: readonly string[];
}

export interface Ingress extends LoadBalanced<"Ingress"> {
  readonly className: string | undefined;
  readonly ruleHosts: readonly string[];
  readonly tlsHosts: readonly string[];
}

export interface Service extends LoadBalanced<"Service"> {
  readonly type: string;
  readonly externalName: string | undefined;
  readonly externalIPs: readonly string[];
}

function addressesIn(status: z.infer<typeof statusSchema> | null | undefined): string[] {
  return (status?.loadBalancer?.ingress ?? []).flatMap(({ ip, hostname }) => ip || hostname || []);
}

export function toIngress(object: unknown): Ingress {
  const { metadata } = identitySchema.parse(object);
  const { data, error } = ingressSchema.safeParse(object);
  return {
    ...sourceObjectOf("Ingress", metadata),
    className: data?.spec.ingressClassName || metadata.annotations?.[KEYS.ingressClass],
    ruleHosts: (data?.spec.rules ?? []).flatMap(({ host }) => host || []),
    tlsHosts: (data?.spec.tls ?? []).flatMap(({ hosts }) => hosts?.filter(Boolean) ?? []),
    addresses: addressesIn(data?.status),
    malformed: error && describeIssue(error),
  };
}

function concernsUs(key: string): boolean {
  return looksMeantForUs(key) || key.startsWith(KEYS.lastAppliedLabels) || key.startsWith(KEYS.lastAppliedAnnotations);
}

/** Whether a Service with these annotations has anything to do with DNS. Most have not. */
export function concernsDns(annotations: object | undefined): boolean {
  return Object.keys(annotations ?? {}).some(concernsUs);
}

export function toService(object: unknown): Service | undefined {
  const { metadata } = identitySchema.parse(object);
  if (!concernsDns(metadata.annotations)) return undefined;
  const { data, error } = serviceSchema.safeParse(object);
  return {
    ...sourceObjectOf("Service", metadata),
    type: data?.spec.type || "ClusterIP",
    externalName: data?.spec.externalName,
    externalIPs: data?.spec.externalIPs ?? [],
    addresses: addressesIn(data?.status),
    malformed: error && describeIssue(error),
  };
}
