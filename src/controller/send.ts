// One batch: its intents are saved, and only then is it sent.
import { nanoid } from "nanoid";
import type { PendingWrite } from "../api/status.ts";
import { sendBatch } from "../cloudflare/calls.ts";
import { asCloudflareError, type CloudflareError } from "../cloudflare/errors.ts";
import type { BatchBody, RecordBody } from "../cloudflare/transport.ts";
import { isData, type RecordValues } from "../dns/records.ts";
import { DEADLINE_MS } from "../kube/client.ts";
import { formatClaimComment, formatComment } from "../ownership/markers.ts";
import type { Change } from "../plan/change.ts";
import { intentsOf } from "../plan/intents.ts";
import type { Round } from "./context.ts";
import { type ZoneVisit, zoneMismatch } from "./visit.ts";

/**
 * The settle time can cover a late write only if there is a bound on how late it starts. A batch follows its save's
 * reply at once, unless the process was frozen meanwhile: so this is the longest that a save may take, plus 10 s.
 */
const SEND_WITHIN_MS = DEADLINE_MS + 10_000;

export type BatchResult =
  | { readonly outcome: "applied" }
  | { readonly outcome: "unsent" }
  | { readonly outcome: "failed"; readonly error: CloudflareError };

interface Signed {
  readonly change: Change;
  readonly intents: readonly PendingWrite[];
}

function bodyOf(batch: readonly Signed[], ownerId: string): BatchBody {
  const body = {
    deletes: [] as { id: string }[],
    patches: [] as (RecordBody & { id: string })[],
    posts: [] as RecordBody[],
  };
  for (const { change, intents } of batch) {
    const marked = ({ type, name, content, proxied, ttl }: RecordValues): RecordBody => {
      const { operationId = "" } = intents.find((each) => each.type === type) ?? intents[0] ?? {};
      const comment = isData({ type })
        ? formatComment(ownerId, operationId)
        : change.source && formatClaimComment(change.source, operationId);
      return { type, name, content, proxied, ttl, comment };
    };
    for (const operation of change.operations) {
      switch (operation.verb) {
        case "create":
          body.posts.push(marked(operation.next));
          break;
        case "update":
          body.patches.push({ id: operation.previous.id, ...marked(operation.next) });
          break;
        case "delete":
          body.deletes.push({ id: operation.previous.id });
          break;
      }
    }
  }
  return body;
}

/** Before the request, so that the previous record is in the log even if the process dies with it in flight. */
function logChanges({ log }: Round, { zone }: ZoneVisit, changes: readonly Change[]): void {
  for (const { kind, hostname, operations } of changes)
    log.info({ zone: zone.name, hostname, kind, operations }, "writing");
}

async function dispatch(round: Round, visit: ZoneVisit, batch: readonly Signed[]): Promise<BatchResult> {
  const { journal, memory, access, survey } = round;
  const intents = batch.flatMap((signed) => signed.intents);
  const changes = batch.map(({ change }) => change);
  const body = bodyOf(batch, survey.basis.rules.owner.id);
  logChanges(round, visit, changes);
  journal.noteSending(intents);
  const answer = await sendBatch(access.session, visit.zone.id, body).catch(asCloudflareError);
  const error = Array.isArray(answer) ? undefined : answer;
  const mayHaveLanded = !error || error.kind === "unavailable";

  if (error?.kind !== "unavailable") journal.noteAnswer(intents);
  if (mayHaveLanded) {
    memory.withdrawals.noteSent(changes);
    journal.noteWritten(visit.zone.id);
  }
  if (mayHaveLanded || error.kind === "conflict") {
    visit.noteWrite();
    const times = { at: Date.now(), until: Date.now() + round.settings.settleMs };
    for (const signed of batch)
      memory.unconfirmed.add(signed.change, error ? undefined : { intents: signed.intents, ...times });
  }
  if (!Array.isArray(answer)) return { outcome: "failed", error: answer };

  // Cloudflare appends the zone to a name outside it, which is how a wrong ID shows when the zone was empty.
  const sent = new Set(body.posts.map(({ name }) => name));
  const strays = answer.filter((name) => !sent.has(name));
  if (strays.length > 0 && visit.zone.origin === "stated") {
    await visit.readAll();
    memory.wrongZoneIds.add(visit.zone.id);
    visit.fail(zoneMismatch(visit.zone));
  }
  return { outcome: "applied" };
}

export async function send(round: Round, visit: ZoneVisit, changes: readonly Change[]): Promise<BatchResult> {
  const { journal, memory, survey, mayWrite } = round;
  if (!mayWrite()) return { outcome: "unsent" };
  const batch = changes.map((change) => ({
    change,
    intents: intentsOf(change, () => nanoid(10), survey.basis.rules.owner),
  }));
  const saveBegan = Date.now();
  await journal.intend(
    visit.zone,
    batch.flatMap(({ intents }) => intents),
  );
  if (!mayWrite() || Date.now() - saveBegan > SEND_WITHIN_MS) return { outcome: "unsent" };
  const sending = dispatch(round, visit, batch);
  memory.batch = sending;
  return sending;
}
