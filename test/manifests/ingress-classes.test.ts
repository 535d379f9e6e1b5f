import { expect, test } from "vitest";
import { Manifests } from "../support/manifests.ts";
import { faults, load, yaml } from "./input.ts";

const make = new Manifests("web");
const BY_CLASS = make.dns({ source: { ingresses: { ingressClassNames: ["public"] } } });
const ingress = (metadata = {}) => make.ingress("app", ["app.example.com"], metadata);
const since = (year) => ({ creationTimestamp: `${year}-01-01T00:00:00Z` });
const ingressClass = (name, isDefault: unknown = "true", metadata = {}) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "IngressClass",
  metadata: { name, annotations: { "ingressclass.kubernetes.io/is-default-class": isDefault }, ...metadata },
});

test.for([
  ["the default", ingress(), [ingressClass("inner", "false"), ingressClass("public")], "public"],
  ["none where no class is the default", ingress(), [ingressClass("public", "false")], undefined],
  ["the first default by name", ingress(), [ingressClass("b"), ingressClass("a")], "a"],
  [
    "the newest default",
    ingress(),
    [ingressClass("a", "true", since(2020)), ingressClass("b", "true", since(2021))],
    "b",
  ],
  ["its own class", ingress({ spec: { ingressClassName: "own" } }), [ingressClass("public")], "own"],
  [
    "its old annotation",
    ingress({ annotations: { "kubernetes.io/ingress.class": "own" } }),
    [ingressClass("a")],
    "own",
  ],
  ["none if it is stored without one", ingress(since(2020)), [ingressClass("public")], undefined],
] as const)("an Ingress has %s", ([, object, classes, expected]) => {
  const { view, warnings, skipped } = load(yaml(BY_CLASS, object, ...classes));
  expect([view.Ingress.get("web/app").className, warnings, skipped]).toEqual([expected, [], undefined]);
});

test("with no IngressClass, a warning names the Ingresses that a default one would decide", () => {
  expect(load(yaml(BY_CLASS, ingress())).warnings).toEqual([expect.stringContaining("no class: Ingress web/app")]);
  expect(load(yaml(BY_CLASS, ingress(since(2020)))).warnings).toEqual([]);
  expect(load(yaml(make.dns({ source: { ingresses: {} } }), ingress())).warnings).toEqual([]);
});

test.for([
  [ingressClass("public", true), "put it in quotes"],
  [ingressClass("public", "$(DEFAULT)"), "is a placeholder"],
  [ingressClass("$(CLASS)"), "is a placeholder"],
])("a bad IngressClass is refused only if Ingresses are read (%#)", ([object, fault]) => {
  expect(faults(yaml(BY_CLASS, object))).toEqual([expect.stringContaining(fault)]);
  expect(faults(yaml(make.dns(), object))).toEqual([]);
});
