import { expect, test } from "vitest";
import { ACCOUNT } from "../../support/cloudflare/model.ts";
import { account, deployment, imported } from "./rig.ts";

const OTHER = { id: "b".repeat(32), name: "Other account" };
const run = (flags, options = {}) =>
  imported([deployment(["--provider=cloudflare", "--source=ingress", ...flags])], options);
const namesIn = ({ spec }) => spec.zones.map(({ name }) => name);
const filters = (...domains) => domains.map((domain) => `--domain-filter=${domain}`);
const andBelow = (...names) => names.flatMap((name) => [name, `*.${name}`]);

test.for([
  [[], ["a.example", "lab.a.example", "b.example"], undefined],
  [filters(" A.Example. "), ["a.example", "lab.a.example"], undefined],
  [filters("example"), ["a.example", "lab.a.example", "b.example"], undefined],
  [filters("b.example", "dev.b.example", "gone.example"), ["b.example"], undefined],
  [filters("x.lab.a.example"), ["lab.a.example"], { include: andBelow("x.lab.a.example") }],
  [
    filters("dev.a.example", "b.example"),
    ["a.example", "b.example"],
    { include: andBelow("b.example", "dev.a.example") },
  ],
  [
    filters("dev.b.example", "*.B.example."),
    ["b.example"],
    { include: [...andBelow("dev.b.example"), "\\*.b.example"] },
  ],
  [filters("dev.b.example", "*.a.example"), ["b.example"], { include: andBelow("dev.b.example") }],
  [filters("b.example", "*.b.example"), ["b.example"], undefined],
  [filters(".b.example"), ["b.example"], { include: ["*.b.example"] }],
  [["--exclude-domains=a.example", "--exclude-domains=.x.b.example"], ["b.example"], { exclude: ["*.x.b.example"] }],
  [[...filters("a.example"), "--exclude-domains=lab.a.example"], ["a.example"], { exclude: andBelow("lab.a.example") }],
])("with a token, %j gives the zones %j", async ([flags, zones, hostnameFilter]) => {
  const { cloudflare } = await account("b.example", "a.example", "lab.a.example");
  const result = await run(flags, { cloudflare, accountId: undefined });
  expect([namesIn(result), result.spec.source.hostnameFilter]).toEqual([zones, hostnameFilter]);
  expect(result.spec.cloudflare.accountId).toBe(ACCOUNT.id);
});

test.for([["--exclude-domains=*-dev.example.com"], ["--exclude-domains=*"], ["--domain-filter=*.example.org"]])(
  "%s is no pattern, so it changes neither the zones nor the filter",
  async ([flag]) => {
    const { resources, notes } = await run([...filters("example.com"), flag]);
    expect(resources).toEqual((await run(filters("example.com"))).resources);
    expect(notes).toContain("external-dns expands no star");
  },
);

test("a starred domain filter that stands alone does not come to mean every zone", async () => {
  const { cloudflare } = await account("example.com");
  await expect(run(filters("*.example.com"), { cloudflare })).rejects.toThrow("matches no zone");
});

test("an excluded wildcard keeps out that record alone", async () => {
  const { spec } = await run([...filters("example.com"), "--exclude-domains=*.Example.com."]);
  expect([spec.source.hostnameFilter, spec.suspend]).toEqual([{ exclude: ["\\*.example.com"] }, undefined]);
});

test("--account-id saves the request, unless a filter may lie within a zone", async () => {
  const { cloudflare } = await account("a.example");
  await run(filters("a.example"), { cloudflare });
  expect(cloudflare.requests).toEqual([]);
  expect(namesIn(await run(filters("dev.a.example"), { cloudflare }))).toEqual(["a.example"]);
});

test("without a token each filter is assumed to be a zone, unless --zone names them", async () => {
  const assumed = await run(filters("dev.a.example", "x.dev.a.example", "Bücher.example"));
  expect(namesIn(assumed)).toEqual(["dev.a.example", "xn--bcher-kva.example"]);
  expect(assumed.notes).toContain("assumed to be zones");
  const stated = await run(filters("dev.a.example"), { zone: ["a.example"] });
  expect([namesIn(stated), stated.notes]).toEqual([["a.example"], ""]);
  expect(stated.spec.source.hostnameFilter).toEqual({ include: andBelow("dev.a.example") });
});

test("--zone-id-filter chooses among the token's zones, and suspends where that cannot be done", async () => {
  const { cloudflare, zones } = await account("a.example", "b.example");
  const flag = `--zone-id-filter=${zones[1].id.toUpperCase()}`;
  expect(namesIn(await run([flag], { cloudflare }))).toEqual(["b.example"]);
  await expect(run(["--zone-id-filter=abc"], { cloudflare })).rejects.toThrow('no zone with the ID "abc"');
  expect((await run([flag, ...filters("a.example", "b.example")])).spec.suspend).toBe(true);
  expect((await run(["--zone-id-filter=$(ID)", ...filters("a.example")], { cloudflare })).spec.suspend).toBeUndefined();
});

test("many zones are spread over resources, each zone with its subzones", async () => {
  const plain = Array.from({ length: 58 }, (_, index) => `zone-${index}.example`);
  const family = ["a.zone-7.example", "z.zone-7.example", "zone-7.example"];
  const { cloudflare } = await account(...new Set([...plain, ...family]));
  const { resources } = await run([], { cloudflare });
  expect(resources.map(({ metadata }) => metadata.name)).toEqual([1, 2, 3, 4, 5, 6].map((n) => `edge-dns-${n}`));
  expect(new Set(resources.flatMap(namesIn)).size).toBe(60);
  expect(resources.map(namesIn)).toContainEqual(expect.arrayContaining(family));
});

test("each account gets a resource, which keeps out of the other's subzones", async () => {
  const { cloudflare } = await account("a.example");
  cloudflare.model.addZone("a.example", { account: OTHER, status: "moved" });
  cloudflare.model.addZone("lab.a.example", { account: OTHER });
  const { resources } = await run([], { cloudflare, accountId: undefined });
  expect(
    resources.map((each) => [each.spec.cloudflare.accountId, namesIn(each), each.spec.source.hostnameFilter]),
  ).toEqual([
    [ACCOUNT.id, ["a.example"], { exclude: andBelow("lab.a.example") }],
    [OTHER.id, ["lab.a.example"], undefined],
  ]);
  expect((await run([], { cloudflare })).notes).toMatch(/other accounts are left out: .*lab\.a\.example/);
});

test.for([
  [[], {}, "pass each with --zone"],
  [filters("a.example"), { accountId: undefined }, "pass --account-id, or set CLOUDFLARE_API_TOKEN"],
  [[...filters("a.example"), "--exclude-domains=a.example"], {}, "no zone is left"],
  [
    [],
    { zone: Array.from({ length: 10 }, (_, n) => `${n}.a.example`).concat("a.example") },
    "a.example and its subzones",
  ],
])("%j with %j is refused", async ([flags, options, message]) => {
  await expect(run(flags, options)).rejects.toThrow(message);
});

test("a refused token is an error, and no empty account", async () => {
  const { cloudflare } = await account("a.example");
  cloudflare.model.tokens.clear();
  await expect(run([], { cloudflare })).rejects.toThrow("cannot list the zones: Cloudflare answered HTTP 401");
});
