import { z } from "zod";

export const stringMapSchema = z.record(z.string(), z.string());

/** The parts of an object's metadata that cfdns reads. Manifests on disk have no server-set fields. */
export const metadataSchema = z.object({
  name: z.string(),
  namespace: z.string().default(""),
  uid: z.string().default(""),
  resourceVersion: z.string().default(""),
  generation: z.number().default(0),
  creationTimestamp: z.string().default(""),
  deletionTimestamp: z.string().optional(),
  finalizers: z.array(z.string()).optional(),
  labels: stringMapSchema.optional(),
  annotations: stringMapSchema.optional(),
});

export const identitySchema = z.object({ metadata: metadataSchema });

export type Metadata = z.infer<typeof metadataSchema>;
export type StringMap = Readonly<Record<string, string>>;

export interface ObjectName {
  readonly namespace: string;
  readonly name: string;
}

export function keyOf({ namespace, name }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** Reads a key that a user chose, which may be `constructor`. */
export function valueAt(map: StringMap | undefined, key: string): string | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}
