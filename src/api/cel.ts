import { z } from "zod";

/** A validation rule, as CEL for the API server and as a predicate for manifests that never reach one. */
export interface CelRule<Value> {
  readonly message: string;
  readonly rule: string;
  /** Absent when the rule compares with `oldSelf`: such a rule does not apply on create. */
  holds?(self: Value): boolean;
}

// A zod registry also answers for the copies that `describe` and `meta` make.
const celRules = z.registry<{ rules: CelRule<unknown>[] }>();

/** Attaches rules for the CRD and for `checkSpec`. Parsing ignores them. */
export function withRules<Schema extends z.ZodType>(schema: Schema, ...rules: CelRule<z.output<Schema>>[]): Schema {
  celRules.add(schema as z.ZodType, { rules: rules as CelRule<unknown>[] });
  return schema;
}

export function rulesOf(schema: z.core.$ZodType): readonly CelRule<unknown>[] {
  return celRules.get(schema)?.rules ?? [];
}
