// Everything that people, and bad luck, do to the members of a group.
import { specSchema } from "../../../src/api/spec.ts";
import { ACCOUNT } from "../../support/cloudflare/model.ts";
import { anyOf, nth } from "../clock.ts";
import { RESOURCE } from "./cluster.ts";
import type { Action, Step } from "./history.ts";
import type { Member, Wish } from "./member.ts";
import { EXCHANGERS, GROUP, MAIL, markedBy, NAMES, TARGETS, typeOf } from "./records.ts";
import type { Stage } from "./stage.ts";
import { addStranger, removeStrangers } from "./strangers.ts";
import { TUNNEL_TROUBLES } from "./tunnel.ts";

const PRIORITIES = [100, 100, 100, 200, 50];
const FAIL_AFTERS = [undefined, "30s", "90s"];

function entriesFor(hostname: string, targets: readonly string[]) {
  if (hostname === MAIL) return [{ hostname, type: "MX", values: targets.map((target) => `10 ${target}`) }];
  const types = [...new Set(targets.map(typeOf))];
  return types.map((type) => ({ hostname, type, values: targets.filter((target) => typeOf(target) === type) }));
}

function apply(stage: Stage, member: Member, wish: Wish) {
  const [{ cluster, tunnel }, { priority, failAfter, hasTunnelRef, targets }] = [member, wish];
  stage.note?.(`${cluster.name} WANTS ${JSON.stringify({ ...wish, targets: [...targets] })}`);
  member.noteWish();
  const tunnelled = NAMES.filter((name) => hasTunnelRef && targets.get(name)?.includes(tunnel.domain));
  const spec = specSchema.parse({
    zones: [{ name: stage.home.name }],
    cloudflare: { accountId: ACCOUNT.id, secretRef: { name: RESOURCE } },
    ...(hasTunnelRef && { tunnelRef: { name: RESOURCE } }),
    source: {
      explicit: tunnelled.map((hostname) => ({ hostname })),
      records: [...targets].flatMap(([name, values]) => (tunnelled.includes(name) ? [] : entriesFor(name, values))),
    },
    sharing: { group: GROUP, priority, ...(failAfter && { failAfter }) },
  });
  member.onItsClock(() => {
    if (!member.resource) cluster.create(RESOURCE, spec);
    else cluster.edit(RESOURCE, { spec: { ...spec, sharing: { ...spec.sharing, failAfter: failAfter ?? null } } });
  });
}

export function edit(stage: Stage, member: Member, change: (wish: Wish) => unknown) {
  if (!member.wish) return;
  change(member.wish);
  apply(stage, member, member.wish);
}

export function join(stage: Stage, member: Member) {
  const hasTunnelRef = Math.random() < 0.25;
  const anyTargets = () => (hasTunnelRef && Math.random() < 0.7 ? [member.tunnel.domain] : anyOf(TARGETS));
  const targets = new Map(NAMES.filter(() => Math.random() < 0.75).map((name) => [name, anyTargets()]));
  if (Math.random() < 0.5) targets.set(MAIL, anyOf(EXCHANGERS));
  const failAfter = anyOf(hasTunnelRef ? FAIL_AFTERS : [undefined, undefined, ...FAIL_AFTERS]);
  member.wish = { priority: anyOf(PRIORITIES), failAfter, hasTunnelRef, targets };
  // What was looked up went with the last resource.
  member.tunnel.isKnown = false;
  member.hindrances.set("no tunnel", false);
  apply(stage, member, member.wish);
}

export function leave(stage: Stage, member: Member) {
  if (!member.wish) return;
  stage.note?.(`${member.cluster.name} LEAVES`);
  member.wish = undefined;
  member.noteWish();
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
    setMail: () => edit(stage, member, (wish) => wish.targets.set(MAIL, exchangers)),
    dropWhereServed() {
      const dropped = nth([name, MAIL, MAIL], variant);
      const server = members.find(({ owner }) => markedBy(stage.home, dropped, owner));
      edit(stage, server ?? member, (wish) => wish.targets.delete(dropped));
    },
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
    toggleTunnelTrouble() {
      const users = members.filter(({ wish }) => wish?.hasTunnelRef);
      const user = users.length > 0 ? nth(users, step.who) : member;
      user.tunnel.trouble = user.tunnel.trouble ? undefined : nth(TUNNEL_TROUBLES, variant);
      stage.note?.(`the tunnel of ${user.cluster.name} is ${user.tunnel.trouble ?? "well"}`);
      // A process that has the ID does not ask for it again soon.
      if (user.tunnel.trouble && step.name % 2 === 0) user.crash();
    },
    toggleStranger: () => (stage.strangers.size > 0 ? removeStrangers(stage) : addStranger(stage, name, variant)),
  };
  stage.note?.(`STEP ${step.action} at ${member.cluster.name}`);
  actions[step.action]();
}
