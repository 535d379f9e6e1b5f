// Gets one zone's changes through, and decides what to do with each refusal.
import { asProblem, Problem } from "../api/reasons.ts";
import { freeRoom } from "../cloudflare/calls.ts";
import { asCloudflareError, type CloudflareError } from "../cloudflare/errors.ts";
import { fit, intoBatches, inWritingOrder, isUniform, split } from "../plan/batches.ts";
import { type Change, growthOf } from "../plan/change.ts";
import { failed, type Hold, pending } from "../sources/want.ts";
import type { Round } from "./context.ts";
import { stillDue } from "./schedule.ts";
import { type BatchResult, send } from "./send.ts";
import type { ZoneVisit } from "./visit.ts";
import { batchLimitOf } from "./zones.ts";

/** Enough to isolate several bad names among thousands, and a bound on the cost when all are bad. */
const MAX_REFUSED_BATCHES = 40;

type Batch = readonly Change[];

export class ZoneWriter {
  readonly #accepted: Change[] = [];
  readonly #round: Round;
  readonly #visit: ZoneVisit;
  #batchLimit = 0;
  /** Three stacks, emptied in this order, so that likely successes are not kept waiting by a search for bad names. */
  #untried: Batch[] = [];
  #suspect: Batch[] = [];
  #refusedBefore: Batch[] = [];
  #refusedBatches = 0;
  #knowsRoom = false;

  constructor(round: Round, visit: ZoneVisit) {
    this.#round = round;
    this.#visit = visit;
  }

  /** Returns the changes that Cloudflare accepted. */
  async write(changes: readonly Change[]): Promise<Change[]> {
    const { refusals, access } = this.#round;
    const operations = changes.reduce((sum, change) => sum + change.operations.length, 0);
    this.#batchLimit = await batchLimitOf(this.#visit.zone, operations, access);
    const history = inWritingOrder(changes).map((change) => ({ change, refusal: refusals.of(change) }));
    this.#stack(history.filter(({ refusal }) => refusal?.kind !== "invalid").map(({ change }) => change));
    this.#refusedBefore = history
      .filter(({ refusal }) => refusal?.kind === "invalid")
      .sort((a, b) => (b.refusal?.at ?? 0) - (a.refusal?.at ?? 0))
      .map(({ change }) => [change]);
    const full = history.find(({ refusal }) => refusal?.kind === "quota")?.refusal;
    if (full) await this.#keepWhatFits([], full.hold);

    for (let batch = this.#next(); batch && this.#visit.records; batch = this.#next()) {
      const result = await this.#attempt(batch);
      if (result.outcome === "unsent") break;
      if (result.outcome === "failed") await this.#handle(batch, result.error);
    }
    return this.#accepted;
  }

  #next(): Batch | undefined {
    return this.#untried.pop() ?? this.#suspect.pop() ?? this.#refusedBefore.pop();
  }

  #stack(changes: readonly Change[]): void {
    this.#untried = intoBatches(changes, this.#batchLimit).reverse();
  }

  /** Takes every change that is still waiting for its first verdict. */
  #takeRest(): Change[] {
    return [...this.#untried.splice(0).reverse(), ...this.#suspect.splice(0).reverse()].flat();
  }

  async #attempt(planned: Batch): Promise<BatchResult> {
    const { access, refusals } = this.#round;
    const throttled = await access.session.awaitTurn().catch(asCloudflareError);
    if (throttled) return { outcome: "failed", error: throttled };
    const batch = stillDue(this.#round, planned);
    if (batch.length === 0) return { outcome: "applied" };
    const result = await send(this.#round, this.#visit, batch);
    if (result.outcome === "applied") {
      this.#accepted.push(...batch);
      refusals.expire(this.#visit.zone.id, ["unavailable", "denied"]);
      if (batch.some((change) => growthOf(change) < 0) && !this.#knowsRoom)
        refusals.expire(this.#visit.zone.id, ["quota"]);
    }
    return result;
  }

  async #handle(batch: Batch, error: CloudflareError): Promise<void> {
    const { refusals, log } = this.#round;
    const { kind, message, reason } = error;
    log.warn({ zone: this.#visit.zone.name, names: batch.length, kind, error: message }, "a batch did not go through");
    const stop = (): Change[] => [...batch, ...this.#takeRest(), ...this.#refusedBefore.splice(0).flat()];
    switch (kind) {
      case "unavailable":
        return refusals.add(stop(), kind, pending(message));
      case "throttled":
        return refusals.add(stop(), kind, pending(message, reason), error.retryAt);
      case "denied":
        return refusals.add(stop(), kind, failed(`${message}; the token needs DNS Edit on the zone`, reason));
      case "no-zone":
        return refusals.add(stop(), kind, pending(message, reason));
      case "conflict":
        // The same conflict after a fresh read is no race, so some name causes it.
        if (
          this.#refusedBatches > 0 ||
          batch.some((change) => ["conflict", "invalid", "unisolated"].includes(refusals.of(change)?.kind ?? ""))
        ) {
          return this.#isolate(batch, message);
        }
        stop();
        return refusals.add(batch, kind, pending(`the zone changed meanwhile: ${message}`), Date.now());
      case "quota": {
        const hold = failed(`${message}; the zone's record quota has no room for this name's records and its claim`);
        if (this.#knowsRoom || !(await this.#keepWhatFits(batch, hold))) this.#isolate(batch, message, "quota");
        return;
      }
      case "invalid":
        return this.#isolate(batch, message);
    }
  }

  /** False, with nothing changed, if Cloudflare does not say how much room there is. */
  async #keepWhatFits(refused: Batch, hold: Hold): Promise<boolean> {
    this.#knowsRoom = true;
    const room = await freeRoom(this.#round.access.session, this.#visit.zone.id).catch(asProblem);
    if (room === undefined || room instanceof Problem) return false;
    const { fitting, excess } = fit(inWritingOrder([...refused, ...this.#takeRest()]), room);
    this.#round.refusals.add(excess, "quota", hold);
    this.#stack(fitting);
    return true;
  }

  #isolate(batch: Batch, message: string, kind: "invalid" | "quota" = "invalid"): void {
    const { refusals } = this.#round;
    if (batch.length === 1) refusals.add(batch, kind, failed(message));
    else (isUniform(batch) ? this.#suspect : this.#untried).push(...split(batch).reverse());
    if (++this.#refusedBatches < MAX_REFUSED_BATCHES) return;
    refusals.add(
      this.#takeRest(),
      "unisolated",
      failed(`a batch was refused, and the names at fault are still being sought: ${message}`),
    );
    this.#refusedBefore = [];
  }
}
