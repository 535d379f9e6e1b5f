import { expect, test } from "vitest";
import { Manifests } from "../../support/manifests.ts";
import { BASICS, deployment, imported, TOKEN_ENV } from "./rig.ts";

const [STABLE, ALPHA, OWN] = ["external-dns.kubernetes.io/", "external-dns.alpha.kubernetes.io/", "dns.example.com/"];
const LEGACY = "--enable-legacy-annotation-prefix";
const running = (tag, ...flags) => deployment([...BASICS, ...flags], { image: `example.org:5000/external-dns${tag}` });
const VALUES = { provider: { name: "cloudflare" }, domainFilters: ["example.com"], env: [TOKEN_ENV], policy: "sync" };
const release = (spec, values = {}) => ({
  kind: "HelmRelease",
  metadata: { name: "external-dns" },
  spec: { ...spec, values: { ...VALUES, ...values } },
});
const chart = (version) => ({ chart: { spec: { chart: "external-dns", version } } });

test.for([
  ["a stated prefix", [running(":v0.22.0", `--annotation-prefix=${ALPHA}`)], ALPHA],
  ["a prefix of one's own", [running(":v0.21.0", `--annotation-prefix=${OWN}`)], OWN],
  ["a chart's annotationPrefix", [{ ...VALUES, annotationPrefix: ALPHA }], ALPHA],
  ["v0.21", [running(":v0.21.0@sha256:00", "--policy=sync")], ALPHA],
  ["Bitnami's image", [running(":0.16.1-debian-12-r5", "--policy=sync")], ALPHA],
  ["v0.22", [running(":v0.22.0", "--policy=sync")], STABLE],
  ["the legacy flag", [running(":v0.23.0", LEGACY)], undefined],
  ["the legacy flag beside the alpha prefix", [running(":v0.23.0", LEGACY, `--annotation-prefix=${ALPHA}`)], ALPHA],
  ["an unknown version that needs no policy", [running(":latest")], ALPHA],
  ["values with no policy", [{ ...VALUES, policy: null }], ALPHA],
  ["chart 1.21", [release(chart("1.21.x"))], ALPHA],
  ["chart 1.22", [release(chart("1.22.0"))], STABLE],
  ["an older image in chart 1.22", [release(chart("1.22.0"), { image: { tag: "v0.21.0" } })], ALPHA],
  [
    "the tag of a chart's OCIRepository",
    [
      release({ chartRef: { kind: "OCIRepository", name: "chart" } }),
      {
        kind: "OCIRepository",
        metadata: { name: "chart" },
        spec: { url: "oci://example.org/a", ref: { tag: "1.22.0" } },
      },
    ],
    STABLE,
  ],
  ["Bitnami's chart", [{ ...VALUES, provider: "cloudflare", env: null, cloudflare: { secretName: "cf" } }], ALPHA],
] as const)("%s decides the annotation prefix", async ([, inputs, prefix]) => {
  const { spec, notes } = await imported([...inputs]);
  expect([spec.source.externalDnsPrefix, spec.suspend]).toEqual([prefix, undefined]);
  expect(notes).not.toContain("version is not known");
});

test.for([[running("@sha256:00", "--policy=sync")], [release(chart(">=1.15.0"))], [VALUES]])(
  "with an unknown version both prefixes are read, which suspends where objects use both (%#)",
  async ([input]) => {
    const ingress = (name, prefix) =>
      new Manifests("web").ingress(name, [], { annotations: { [`${prefix}ttl`]: "60" } });
    const { spec, notes } = await imported([input, ingress("a", ALPHA)]);
    expect([spec.source.externalDnsPrefix, spec.suspend]).toEqual([undefined, undefined]);
    expect(notes).toContain("-- --annotation-prefix=PREFIX");
    expect((await imported([input, ingress("a", ALPHA), ingress("b", STABLE)])).spec.suspend).toBe(true);
  },
);

const annotated = (kind, spec) => (prefixes) => ({
  apiVersion: "gateway.networking.k8s.io/v1",
  kind,
  metadata: {
    name: "edge",
    namespace: "web",
    annotations: Object.fromEntries(prefixes.map((prefix) => [`${prefix}target`, "203.0.113.1"])),
  },
  spec: { ...spec, listeners: [{ name: "http", port: 80, protocol: "HTTP" }] },
});
const gateway = annotated("Gateway", { gatewayClassName: "any" });
const listenerSet = annotated("ListenerSet", { parentRef: { name: "edge" } });
const dnsEndpoint = (prefixes) => ({
  apiVersion: "externaldns.k8s.io/v1alpha1",
  kind: "DNSEndpoint",
  metadata: { name: "app", namespace: "web" },
  spec: {
    endpoints: prefixes.map((prefix, index) => ({
      dnsName: `app${index}.example.com`,
      recordType: "A",
      targets: ["203.0.113.1"],
      providerSpecific: [{ name: `${prefix}cloudflare-proxied`, value: "true" }],
    })),
  },
});

test.for([
  ["a Gateway", "gateway-httproute", (prefixes) => [gateway(prefixes)]],
  ["a ListenerSet", "gateway-httproute", (prefixes) => [gateway([]), listenerSet(prefixes)]],
  ["a DNSEndpoint's providerSpecific", "crd", (prefixes) => [dnsEndpoint(prefixes)]],
] as const)("both prefixes in %s suspend, if its source is on", async ([, source, objectsWith]) => {
  const suspends = async (source, ...prefixes) =>
    (await imported([{ ...VALUES, sources: [source] }, ...objectsWith(prefixes)])).notes.includes("objects use both");
  expect(await suspends(source, ALPHA, STABLE)).toBe(true);
  expect([await suspends(source, ALPHA), await suspends("ingress", ALPHA, STABLE)]).toEqual([false, false]);
});
