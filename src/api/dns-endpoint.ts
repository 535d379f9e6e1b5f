// What cfdns keeps of external-dns's DNSEndpoint. Its CRD requires no field, and drops one that is misspelt.

import { z } from "zod";
import { describeIssue } from "./gateway.ts";
import { identitySchema } from "./metadata.ts";
import type { SourceObject } from "./source-object.ts";
import { sourceObjectOf } from "./source-object.ts";

const itemSchema = z.object({
  dnsName: z.string().default(""),
  recordType: z.string().default(""),
  targets: z.array(z.string()).default([]),
  recordTTL: z.number().optional(),
  setIdentifier: z.string().optional(),
  providerSpecific: z.array(z.object({ name: z.string().default(""), value: z.string().default("") })).optional(),
});

const dnsEndpointSchema = z.object({
  spec: z.object({ endpoints: z.array(itemSchema).nullish() }).nullish(),
  status: z.object({ observedGeneration: z.number().optional() }).nullish(),
});

export type DnsEndpointItem = z.infer<typeof itemSchema>;

export interface DnsEndpoint extends SourceObject<"DNSEndpoint"> {
  readonly generation: number;
  readonly observedGeneration: number | undefined;
  /** Its `spec.endpoints`, if it has that field. */
  readonly items: readonly DnsEndpointItem[] | undefined;
}

export function toDnsEndpoint(object: unknown): DnsEndpoint {
  const { metadata } = identitySchema.parse(object);
  const { data, error } = dnsEndpointSchema.safeParse(object);
  return {
    ...sourceObjectOf("DNSEndpoint", metadata),
    generation: metadata.generation,
    observedGeneration: data?.status?.observedGeneration,
    items: data?.spec?.endpoints ?? undefined,
    malformed: error && describeIssue(error),
  };
}
