// Estimates what input costs in the heap. Running out aborts the process, so what would not fit is refused first.
import { isSourceObject, type Kind, type Projections } from "../api/kinds.ts";
import { KEYS } from "../keys/registry.ts";

const MIB = 2 ** 20;
/** The program itself, and the young generation, which the heap's limit includes. */
const RESERVED = 44 * MIB;
const PER_BYTE = 6;
const PER_NODE = 160;
const PER_OBJECT = 600;
const PER_NAME = 2000;
/** Each of these begins about one YAML node. */
const IS_MARK = Uint8Array.from({ length: 256 }, (_, byte) => Number("\n:,[{-".includes(String.fromCharCode(byte))));

export function costOfParsing(bytes: Buffer): number {
  let nodes = 0;
  for (let i = 0; i < bytes.length; i++) nodes += IS_MARK[bytes[i] ?? 0] ?? 0;
  return costOfText(bytes.length) + PER_NODE * nodes;
}

export function costOfText(length: number): number {
  return PER_BYTE * length;
}

function namesIn(projection: Projections[Kind]): number {
  if (!isSourceObject(projection)) return 0;
  if (projection.kind === "DNSEndpoint") return projection.items?.length ?? 0;
  const annotated = projection.annotations?.[KEYS.hostname]?.split(",").length;
  if (projection.kind === "Service") return annotated ?? 1;
  if (projection.kind !== "Ingress") return annotated ?? projection.hostnames.length;
  return annotated ?? new Set([...projection.ruleHosts, ...projection.tlsHosts]).size;
}

export class HeapBudget {
  readonly #limit: number;
  #kept = RESERVED;
  #planned = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The end of a sentence that says what does not fit. */
  get advice(): string {
    const size = Math.round(this.#limit / MIB);
    return `Node's heap of ${size} MiB; raise it, as with NODE_OPTIONS=--max-old-space-size=${2 ** Math.ceil(Math.log2(size * 8))}`;
  }

  /** Whether the objects so far are too many to plan. */
  get isSpent(): boolean {
    return !this.hasRoomFor(this.#planned);
  }

  hasRoomFor(cost: number): boolean {
    return this.#kept + cost <= this.#limit;
  }

  keep(projection: Projections[Kind]): void {
    this.#kept += PER_OBJECT + 1.5 * JSON.stringify(projection).length;
  }

  /** Sets room aside for planning the object's names. */
  plan(projection: Projections[Kind]): void {
    this.#planned += PER_NAME * namesIn(projection);
  }
}
