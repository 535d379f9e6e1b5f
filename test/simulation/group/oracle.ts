// Who should serve each name at rest, worked out again without the controller's code.
import { markerOf } from "../standing.ts";
import type { Member } from "./member.ts";
import {
  ALL_NAMES,
  answerAt,
  bidOf,
  claimName,
  describe,
  isStrangers,
  MAIL,
  MEMBERS,
  markedBy,
  NAMES,
  priorityOf,
  targetIn,
  typeOf,
} from "./records.ts";
import type { Stage } from "./stage.ts";

function asSet(values: readonly string[]) {
  return [...new Set(values)].sort().join();
}

function targetsOf({ wants }: Member, name: string) {
  return wants.at(name);
}

function isAlias(member: Member, name: string) {
  return targetsOf(member, name).some((target) => typeOf(target) === "CNAME");
}

/** The running members that want the name with the highest priority, oldest claim first. */
function leadersAt({ members, home }: Stage, name: string) {
  const wanters = members.filter((member) => member.isRunning && targetsOf(member, name).length > 0);
  const top = Math.max(...wanters.map(({ wish }) => wish?.priority ?? 0));
  const age = ({ owner }: Member) => {
    const claim = markedBy(home, claimName(name), owner);
    return `${claim?.created_on} ${claim?.id}`;
  };
  return wanters.filter(({ wish }) => wish?.priority === top).sort((a, b) => (age(a) < age(b) ? -1 : 1));
}

/** Each group of members that may serve the name together. */
function serversOf(stage: Stage, name: string) {
  const leaders = leadersAt(stage, name);
  const [oldest] = leaders;
  if (!oldest) return [[]];
  if (name === MAIL) return leaders.map((leader) => [leader]);
  return [isAlias(oldest, name) ? [oldest] : leaders.filter((leader) => !isAlias(leader, name))];
}

export function hasStrangerAt({ home }: Stage, name: string) {
  return answerAt(home, name).some(isStrangers);
}

function answerFault(stage: Stage, name: string) {
  const choices = serversOf(stage, name);
  const isUnwanted = choices.flat().length === 0;
  // A dead member keeps what no live one wants.
  const kept = stage.members.filter(({ isRunning }) => isUnwanted && !isRunning).map(({ owner }) => owner ?? "");
  const answer = answerAt(stage.home, name).filter((record) => !kept.includes(markerOf(record) ?? "nobody"));
  const isServedBy = (servers: Member[]) =>
    asSet(answer.map(targetIn)) === asSet(servers.flatMap((server) => targetsOf(server, name))) &&
    answer.every((record) =>
      servers.some(
        (server) =>
          server.owner === markerOf(record) &&
          targetsOf(server, name).includes(record.content) &&
          bidOf(stage.home, name, server.owner),
      ),
    );
  if (choices.some(isServedBy)) return undefined;
  const expected = choices.map((servers) => servers.map(({ cluster }) => cluster.name).join(" and ") || "nobody");
  return `${name} has ${describe(answer)}, but should be served by ${expected.join(" or ")}`;
}

/** It must end once the spec asks for all that it restores, unless a stranger refuses it. */
function isOverdue(stage: Stage, { restore, wish }: Member) {
  const isAsked = ([name, values]: [string, readonly string[]]) =>
    asSet(values) === asSet(wish?.targets.get(name) ?? []) && !hasStrangerAt(stage, name);
  return restore?.saved !== undefined && [...restore.saved].every(isAsked);
}

function memberFault(stage: Stage, member: Member) {
  const { wish, owner, resource } = member;
  if (!wish) return resource && "is still leaving";
  const isWanted = (name: string) => targetsOf(member, name).length > 0;
  if (priorityOf(stage.home, owner) !== wish.priority) return "has not announced its priority";
  const free = NAMES.filter((name) => !hasStrangerAt(stage, name));
  const wrong = free.find((name) => isWanted(name) !== Boolean(markedBy(stage.home, claimName(name), owner)));
  if (wrong) return `${isWanted(wrong) ? "lacks" : "keeps"} its claim on ${wrong}`;
  // A stranger refuses a restore, so there the spec alone counts.
  const kept = ALL_NAMES.filter((name) => hasStrangerAt(stage, name) && !wish.targets.has(name)).find(
    (name) => markedBy(stage.home, name, owner) ?? markedBy(stage.home, claimName(name), owner),
  );
  if (kept) return `keeps ${kept} beside a stranger, though its spec does not ask for it`;
  const { members = [], conditions = [], zones = [] } = resource?.status ?? {};
  const present = stage.members.filter((each) => markedBy(stage.home, MEMBERS, each.owner));
  const shown = asSet(members.map(({ ownerId, state }) => `${ownerId} ${state}`));
  if (shown !== asSet(present.map((each) => `${each.owner} ${each.isRunning ? "Live" : "Dead"}`)))
    return `shows the members ${shown}`;
  if (zones.some(({ settlesAt }) => settlesAt)) return "is still settling";
  if (member.restore) return isOverdue(stage, member) ? "never finishes its restore" : undefined;
  const ready = conditions.find(({ type }) => type === "Ready");
  const isBlocked = [...wish.targets.keys()].some((name) => hasStrangerAt(stage, name));
  return ready?.status === "True" || isBlocked ? undefined : `is not Ready: ${ready?.message}`;
}

/** Undefined if the zone and the running members' statuses are as they should be. */
export function restFault(stage: Stage) {
  const answers = ALL_NAMES.map((name) => (hasStrangerAt(stage, name) ? undefined : answerFault(stage, name)));
  const members = stage.members.map((member) => {
    const fault = member.isRunning ? memberFault(stage, member) : undefined;
    return fault && `${member.cluster.name} ${fault}`;
  });
  return [...answers, ...members].find(Boolean);
}

export function countRest(stage: Stage) {
  const { tally } = stage;
  for (const name of NAMES) {
    const leaders = leadersAt(stage, name);
    const wanted = leaders.flatMap((leader) => targetsOf(leader, name));
    if (hasStrangerAt(stage, name)) tally["rests with a stranger at a name"]++;
    else if (leaders.length < 2) continue;
    else if (leaders.some((leader) => isAlias(leader, name))) tally["CNAMEs among equals at rest"]++;
    else tally[new Set(wanted).size < wanted.length ? "addresses wanted twice at rest" : "united answers at rest"]++;
  }
  if (stage.members.filter(({ wish }) => wish?.targets.has(MAIL)).length > 1) tally["MX sets wanted twice at rest"]++;
  for (const { restore, owner } of stage.members) {
    for (const name of restore?.saved?.keys() ?? []) {
      tally[hasStrangerAt(stage, name) ? "restores refused at rest" : "names pinned at rest"]++;
      if (answerAt(stage.home, name).some((record) => !isStrangers(record) && markerOf(record) !== owner))
        tally["pinned names that a fellow serves at rest"]++;
    }
  }
}
