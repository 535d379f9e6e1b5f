// Cloudflare as one member reaches it: through its own partitions and faults, and with its own lag.
import type { ApiReply, ApiRequest, BatchBody } from "../../../src/cloudflare/transport.ts";
import { modelRequest } from "../../cloudflare/model-transport.ts";
import { failure } from "../../support/cloudflare/reply.ts";
import { after, anyOf, between, withSkew } from "../clock.ts";
import type { Network } from "../network.ts";
import { TOKEN } from "../world.ts";
import type { Member } from "./member.ts";
import { describe, MEMBERS } from "./records.ts";
import type { Stage } from "./stage.ts";

const READ_FAULTS = ["dropped", "dropped", "500", "slow", "crash before"] as const;
const BATCH_FAULTS = [...READ_FAULTS, "reply lost", "reply lost", "crash after", "late", "late"] as const;

function isTouch({ deletes, patches, posts }: BatchBody) {
  return deletes.length + posts.length === 0 && patches.every((each) => each.name === MEMBERS && !("content" in each));
}

export function requestCloudflare(stage: Stage, member: Member, network: Network, request: ApiRequest) {
  const { tally } = stage;
  const { passBeganAt, cluster } = member;
  const batch = request.operation === "batch" ? request.body : undefined;
  const isWrite = batch !== undefined && !isTouch(batch);
  const fault = isWrite ? stage.fault(BATCH_FAULTS, 3) : stage.fault(READ_FAULTS);
  if (batch && network.isUp) tally[isWrite ? "batches" : "touches"]++;
  if (isWrite && network.isUp) stage.batches++;

  const serve = () => stage.cloudflare.handle(modelRequest(request, TOKEN));
  const read = () => {
    const reply = member.lag.behind(between(0, member.lagMs), serve);
    if (member.lag.isBehind) tally["lagging reads"]++;
    const filter = request.operation === "list_records" && request.filter;
    stage.note?.(`${cluster.name} reads${member.lag.isBehind ? " (behind)" : ""} ${JSON.stringify(filter ?? "all")}`);
    return reply;
  };
  const write = () => {
    const before = stage.home.records;
    const reply = serve();
    stage.note?.(
      isWrite
        ? `${cluster.name} WRITES (${fault ?? "ok"}, ${reply.status}) -${describe(before.filter((each) => !stage.home.records.includes(each)))} +${describe(stage.home.records.filter((each) => !before.includes(each)))}`
        : `${cluster.name} touches (${reply.status})`,
    );
    if (reply.body.success) {
      stage.noteEdit();
      stage.referee.batchLanded(member, passBeganAt, before);
    } else if (isWrite) tally["stale batches refused"]++;
    return reply;
  };

  const answer = (): ApiReply | Error => {
    if (member.hindrances.has("partition")) {
      tally["requests lost to a partition"]++;
      stage.note?.(`${cluster.name} cannot reach Cloudflare`);
      return new Error("no route");
    }
    if (fault) stage.note?.(`${cluster.name} meets a fault (${fault}) in ${request.operation}`);
    if (fault === "late") {
      tally["late landings"]++;
      // Even a lagging read must show the write when the settle time ends.
      const { at } = after(between(0, anyOf([1000, 20_000, stage.times.settleMs - member.lagMs - 100])), write);
      stage.lastLandingAt = Math.max(stage.lastLandingAt, at);
    }
    if (fault === "late" || fault === "dropped") return new Error("no reply");
    if (fault === "500") return failure(500, 10001, "Internal error");
    const reply = batch ? write() : read();
    if (fault !== "reply lost") return reply;
    tally["lost replies"]++;
    return new Error("no reply");
  };
  return network.exchange(fault, () => withSkew(0, answer));
}
