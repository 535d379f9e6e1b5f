import { expect, test } from "vitest";
import { GATEWAY_API, Manifests } from "../support/manifests.ts";
import { faults, load, yaml } from "./input.ts";

const make = new Manifests("web");
const inFolder = { inFolder: true };
const ROUTE = yaml(make.route("app", ["app.example.com"]));
const namespace = (name, labels = {}) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
const template = (type) => `{{- if .Values.on }}\n${type}\nmetadata:\n  name: {{ .Release.Name }}\n{{- end }}\n`;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["custom tags", "invalid", "bucket: !Ref Name\n"],
  ["JSON with comments", "invalid", '{\n  // why: [\n  "a": 1\n}'],
  ["Istio's Gateway, broken", "invalid", "apiVersion: networking.istio.io/v1\nkind: Gateway\nspec: ["],
  ["a template", "template", template("apiVersion: apps/v1\nkind: Deployment")],
  [
    "a template that refers to a route",
    "template",
    template(`kind: Policy\nfor:\n  apiVersion: ${GATEWAY_API}\n  kind: HTTPRoute`),
  ],
  ["a template of a Namespace", "template", template("apiVersion: v1\nkind: Namespace")],
  ["plain text", "foreign", "Ask before you change this.\n"],
  ["Kustomize's field list", "foreign", "- kind: HTTPRoute\n  path: spec/hostnames\n"],
  ["Latin-1", "encoding", Buffer.from("city: Zürich", "latin1")],
  ["UTF-16", "encoding", utf16("kind: Service")],
  ["a Namespace named _", "placeholder", yaml(namespace("_"))],
  ["a Namespace named by a variable", "placeholder", yaml(namespace("$(NAME)"))],
])("%s is skipped in a folder, and refused when named", (_, reason, content) => {
  expect(load(content, inFolder).skipped).toEqual({ objects: [], paths: [{ path: "in.yaml", reason }] });
  expect(faults(content)).toHaveLength(1);
});

test.each([
  ["a syntax error", `${ROUTE}\tx: y`, "not valid YAML"],
  ["a custom tag", `${ROUTE}status: !Ref x`, "not valid YAML"],
  ["a broken kind line", ROUTE.replace("kind: HTTPRoute", "kind HTTPRoute"), "not valid YAML"],
  ["cut JSON", JSON.stringify(make.dns()).slice(0, -1), "not valid YAML"],
  ["a broken List", `${yaml({ kind: "List", items: [make.dns()] })}[`, "not valid YAML"],
  ["a broken Namespace", `${yaml(namespace("web"))}[`, "not valid YAML"],
  ["a missing separator", `apiVersion: v1\nkind: Service\n${ROUTE}`, "--- between"],
  ["a template", template('apiVersion: {{ include "a.b" . }}\nkind: HTTPRoute'), "render the manifests first"],
  ["Latin-1", Buffer.from(`# Zürich\n${ROUTE}`, "latin1"), "not UTF-8"],
  ["UTF-16LE", utf16(ROUTE), "not UTF-8"],
  ["UTF-16BE", utf16(ROUTE).swap16(), "not UTF-8"],
  ["a misspelt Namespace", yaml(namespace("Web_1")), "metadata.name"],
  [
    "a route whose Namespace has two forms",
    yaml(namespace("web"), namespace("web", { a: "b" }), make.route("a")),
    "differs",
  ],
])("%s in a kind that cfdns reads is an error in a folder", (_, content, expected) => {
  expect(faults(content, inFolder)).toEqual([expect.stringContaining(expected)]);
});

test("a skipped document hides no other in its file", () => {
  expect(load(`a: [\n---\n${ROUTE}`, inFolder).view.HTTPRoute.size).toBe(1);
});

test("copies of a Namespace with no route may differ in a folder", () => {
  expect(faults(yaml(namespace("flux"), namespace("flux", { a: "b" })), inFolder)).toEqual([]);
});

test("skipped objects are counted by kind, most first", () => {
  const istio = { apiVersion: "networking.istio.io/v1", kind: "Gateway" };
  expect(load(yaml(istio, { kind: "List", items: [{ kind: "Job" }, { kind: "Job" }] })).skipped.objects).toEqual([
    { kind: "Job", count: 2 },
    { kind: "Gateway.networking.istio.io", count: 1 },
  ]);
});
