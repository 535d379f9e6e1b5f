import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { generatedFiles, staleFiles } from "../../scripts/generate/files.ts";
import { type OpenApiSchema, toOpenApi } from "../../scripts/generate/openapi.ts";
import { specSchema } from "../../src/api/spec.ts";
import { statusSchema } from "../../src/api/status.ts";

const root = join(import.meta.dirname, "../..");

test("the CRDs and docs/keys.md are what `npm run generate` writes", () => {
  expect(staleFiles(root)).toEqual([]);
});

test("an edited or missing file is stale", () => {
  const copy = mkdtempSync(join(tmpdir(), "cfdns-generated-"));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const path of generatedFiles().keys()) cpSync(join(root, path), join(copy, path));
  appendFileSync(join(copy, "docs/keys.md"), "\n");
  rmSync(join(copy, "crds/cloudflaretunnels.yaml"));
  expect(staleFiles(copy)).toEqual(["docs/keys.md", "crds/cloudflaretunnels.yaml"]);
});

function fieldsOf(schema: OpenApiSchema): [string, OpenApiSchema][] {
  const { properties = {} } = (schema.items ?? schema) as OpenApiSchema;
  const fields = Object.entries(properties) as [string, OpenApiSchema][];
  return [...fields, ...fields.flatMap(([, field]) => fieldsOf(field))];
}

const fields = [specSchema, statusSchema].flatMap((schema) => fieldsOf(toOpenApi(schema)));

test("every field has a description for `kubectl explain`", () => {
  expect(fields.filter(([, field]) => !field.description)).toEqual([]);
});

test("docs/resource.md names every field", () => {
  const page = readFileSync(join(root, "docs/resource.md"), "utf8");
  const named = new Set(page.match(/`[^`\n]+`/g)?.flatMap((span) => span.split(/\W+/)));
  expect(fields.map(([name]) => name).filter((name) => !named.has(name))).toEqual([]);
});
