// Everything that people, and bad luck, do to the members of a group.
import { specSchema } from "../../../src/api/spec.ts";
import { ACCOUNT } from "../../support/cloudflare/model.ts";
import { anyOf, nth, trueTime } from "../clock.ts";
import type { Action, Step } from "./history.ts";
import { type Member, RESOURCE, type Wish } from "./member.ts";
import { EXCHANGERS, GROUP, MAIL, NAMES, TARGETS, typeOf } from "./records.ts";
import type { Stage } from "./stage.ts";
import { addStranger, removeStrangers } from "./strangers.ts";

const PRIORITIES = [100, 100, 100, 200, 50];
const FAIL_AFTERS = [undefined, "30s", "90s"];

function entriesFor(hostname: string, targets: readonly string[]) {
  if (hostname === MAIL) return [{ hostname, type: "MX", values: targets.map((target) => `10 ${target}`) }];
  const types = [...new Set(targets.map(typeOf))];
  return types.map((type) => ({ hostname, type, values: targets.filter((target) => typeOf(target) === type) }));
}

function apply(stage: Stage, member: Member, { priority, failAfter, targets }: Wish) {
  const { cluster, wantedSince } = member;
  stage.note?.(`${cluster.name} WANTS ${JSON.stringify({ priority, failAfter, targets: [...targets] })}`);
  for (const name of NAMES) {
    if (!targets.has(name)) wantedSince.delete(name);
    else if (!wantedSince.has(name)) wantedSince.set(name, trueTime());
  }
  const spec = specSchema.parse({
    zones: [{ name: stage.home.name }],
    cloudflare: { accountId: ACCOUNT.id, secretRef: { name: RESOURCE } },
    source: { records: [...targets].flatMap(([name, values]) => entriesFor(name, values)) },
    sharing: { group: GROUP, priority, ...(failAfter && { failAfter }) },
  });
  member.onItsClock(() => {
    if (!member.resource) cluster.create(RESOURCE, spec);
    else cluster.edit(RESOURCE, { spec: { ...spec, sharing: { ...spec.sharing, failAfter: failAfter ?? null } } });
  });
}

function edit(stage: Stage, member: Member, change: (wish: Wish) => unknown) {
  if (!member.wish) return;
  change(member.wish);
  apply(stage, member, member.wish);
}

export function join(stage: Stage, member: Member) {
  const targets = new Map(NAMES.filter(() => Math.random() < 0.75).map((name) => [name, anyOf(TARGETS)]));
  if (Math.random() < 0.3) targets.set(MAIL, anyOf(EXCHANGERS.slice(1)));
  member.wish = { priority: anyOf(PRIORITIES), failAfter: anyOf([undefined, undefined, ...FAIL_AFTERS]), targets };
  apply(stage, member, member.wish);
}

export function leave(stage: Stage, member: Member) {
  if (!member.wish) return;
  stage.note?.(`${member.cluster.name} LEAVES`);
  member.wish = undefined;
  member.wantedSince.clear();
  member.onItsClock(() => member.cluster.edit(RESOURCE, { metadata: { deletionTimestamp: "2030-01-01T00:00:00Z" } }));
}

export function act(stage: Stage, step: Step) {
  const { members } = stage;
  const { variant } = step;
  const [member, name] = [nth(members, step.who), nth(NAMES, step.name)];
  const [targets, exchangers] = [nth(TARGETS, variant), nth(EXCHANGERS, variant)];
  const isCutOff = member.hindrances.has("partition");
  const actions: Record<Action, () => void> = {
    setPriority: () => edit(stage, member, (wish) => Object.assign(wish, { priority: nth(PRIORITIES, variant) })),
    setFailAfter: () => edit(stage, member, (wish) => Object.assign(wish, { failAfter: nth(FAIL_AFTERS, variant) })),
    setTarget: () => edit(stage, member, (wish) => wish.targets.set(name, targets)),
    toggleName: () => edit(stage, member, (wish) => wish.targets.delete(name) || wish.targets.set(name, targets)),
    setMail: () =>
      edit(stage, member, (wish) =>
        exchangers.length > 0 ? wish.targets.set(MAIL, exchangers) : wish.targets.delete(MAIL),
      ),
    dropNameEverywhere() {
      for (const each of members) edit(stage, each, (wish) => wish.targets.delete(name));
    },
    leaveOrJoin: () => (member.resource ? leave : join)(stage, member),
    crash: () => member.crash(),
    killOrRestart: () => member.setKilled(!member.hindrances.has("killed")),
    togglePartition: () => member.hindrances.set("partition", !isCutOff),
    toggleOutage() {
      for (const { hindrances } of members) hindrances.set("partition", !isCutOff);
    },
    toggleStranger: () => (stage.strangers.size > 0 ? removeStrangers(stage) : addStranger(stage, name, variant)),
  };
  stage.note?.(`STEP ${step.action} at ${member.cluster.name}`);
  actions[step.action]();
}
