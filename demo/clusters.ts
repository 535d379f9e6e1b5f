import assert from "node:assert/strict";
import type { Cluster } from "../test/support/kube/cluster.ts";
import { condition, type Dns } from "../test/support/manifests.ts";
import type { Scenario } from "../test/support/scenario.ts";
import { block, heading, table } from "./screen.ts";

const NAME = "shop.example.com";

interface Side {
  label: string;
  cluster: Cluster;
  address: string;
  dns: Dns;
}

function answer(s: Scenario): string {
  return s.zone
    .at(NAME)
    .map(({ content }) => content)
    .join(", ");
}

async function join(s: Scenario, side: Omit<Side, "dns">, priority: number): Promise<Side> {
  const spec = { externalTarget: { type: "A", value: side.address }, sharing: { group: "shop", priority } };
  await s.run({ flags: { kubeconfig: side.cluster.kubeconfig() } });
  return { ...side, dns: await side.cluster.kube.create(s.make.explicit([NAME], spec)) };
}

/** Waits until `server` alone serves the name and every side knows it, and prints what they say. */
async function show(s: Scenario, server: Side, sides: Side[]): Promise<void> {
  const rowOf = async (side: Side): Promise<string[]> => {
    const dns = await side.cluster.kube.get(side.dns);
    const { members = [], records = [], ownerId } = dns.status ?? {};
    const [ready, state] = [condition(dns), side === server ? "Synced" : "Standby"];
    assert.deepEqual(
      [answer(s), records[0]?.status, ready?.status, ready?.observedGeneration],
      [server.address, state, "True", dns.metadata.generation],
    );
    return [
      side.label,
      side.address,
      `${members.find((member) => member.ownerId === ownerId)?.priority}`,
      state,
      "True",
    ];
  };
  const rows = await s.eventually(() => Promise.all(sides.map(rowOf)));
  block(`${NAME} answers ${answer(s)}`, table([["CLUSTER", "ADDRESS", "PRIORITY", "RECORD", "READY"], ...rows]));
}

async function setPriority({ cluster, dns }: Side, priority: number): Promise<void> {
  await cluster.kube.patch(dns, { spec: { sharing: { priority } } });
}

async function leave(s: Scenario, { cluster, dns }: Side): Promise<void> {
  await cluster.kubectl("delete", "cfdns", dns.metadata.name, "--namespace", s.namespace, "--timeout=60s");
}

export async function moveBetweenClusters(s: Scenario, second: Cluster): Promise<void> {
  await second.kube.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: s.namespace } });
  await second.kube.create(s.make.secret(s.token));

  heading("1. The blue cluster publishes the name, as a member of the group shop");
  const blue = await join(s, { label: "blue", cluster: s.cluster, address: "192.0.2.1" }, 100);
  await show(s, blue, [blue]);

  // A request is observed before it is served, so each write's result is seen by the next one.
  const answers = [answer(s)];
  const noteAnswer = () => {
    if (answers.at(-1) !== answer(s)) answers.push(answer(s));
  };
  s.cloudflare.observer = async () => noteAnswer();

  heading("2. The green cluster joins with a lower priority. The zone is their only link");
  const green = await join(s, { label: "green", cluster: second, address: "198.51.100.2" }, 50);
  await show(s, blue, [blue, green]);

  heading("3. Move the name: green's spec.sharing.priority becomes 200");
  await setPriority(green, 200);
  await show(s, green, [blue, green]);

  heading("4. Roll back: it becomes 50 again");
  await setPriority(green, 50);
  await show(s, blue, [blue, green]);

  heading("5. Blue's resource is deleted, and hands the name over first");
  await leave(s, blue);
  await show(s, green, [green]);
  noteAnswer();
  block("Every answer that the name has had", answers.map((each) => each || "none").join(" -> "));

  heading("6. Green's resource is deleted");
  await leave(s, green);
  console.log(`Records left in the zone: ${s.zone.records.length}`);
}
