import { z } from "zod";
import { rulesOf } from "../../src/api/cel.ts";

export type OpenApiSchema = z.core.JSONSchema.BaseSchema;

/** A zod schema as the structural OpenAPI schema that a CRD holds. */
export function toOpenApi(schema: z.ZodType, { preserveUnknownFields = false } = {}): OpenApiSchema {
  return z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    override({ zodSchema, jsonSchema: node }) {
      // zod states JavaScript's own integer range, and escapes a slash as a regex literal must.
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (node.pattern) node.pattern = node.pattern.replaceAll("\\/", "/");

      if (zodSchema instanceof z.ZodUnion) node["x-kubernetes-int-or-string"] = true;
      if (zodSchema instanceof z.ZodObject && preserveUnknownFields)
        node["x-kubernetes-preserve-unknown-fields"] = true;

      const rules = rulesOf(zodSchema).map(({ message, rule }) => ({ message, rule }));
      if (rules.length > 0) node["x-kubernetes-validations"] = rules;
    },
  });
}
