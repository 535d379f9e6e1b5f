import { recordFilter } from "./filter.ts";
import {
  type DnsRecord,
  isAddressRecord,
  normalise,
  type Quirks,
  qualify,
  type RecordFields,
  type RecordInput,
  refuseConflicts,
} from "./record.ts";
import { type Query, Refusal } from "./reply.ts";
import { asciiName } from "./value.ts";

export interface Account {
  id: string;
  name: string;
}

export type Plan = "free" | "pro" | "business" | "enterprise";

export interface ZoneOptions {
  id?: string;
  account?: Account;
  plan?: Plan;
  /** Leaves the deprecated `plan` field out of replies. Its limits still hold. */
  hidePlan?: boolean;
  /** By default, the plan's. Null means no limit. */
  quota?: number | null;
  status?: "active" | "pending" | "moved";
}

export interface Surroundings {
  now: () => number;
  newId: () => string;
  quirks: Quirks;
}

export interface Batch {
  deletes?: { id: string }[];
  patches?: (Partial<RecordInput> & { id: string })[];
  puts?: (RecordInput & { id: string })[];
  posts?: RecordInput[];
}

export type BatchResult = Record<keyof Batch, DnsRecord[]>;

const QUOTAS = { free: 200, pro: 3500, business: 3500, enterprise: null };

/** A zone's records. `add`, `update` and `remove` are a person's edits; they follow the same rules as the API. */
export class Zone {
  readonly id: string;
  /** In punycode. */
  readonly name: string;
  /** As it was given, which is how the API reports it. */
  readonly displayName: string;
  readonly account: Account;
  plan: Plan;
  hidePlan: boolean;
  quota: number | null;
  status: string;
  /** While set, listings show these in place of the current records. */
  listsInstead: readonly DnsRecord[] | undefined;
  readonly #surroundings: Surroundings;
  readonly #byId = new Map<string, DnsRecord>();
  readonly #byName = new Map<string, DnsRecord[]>();
  #sorted: DnsRecord[] | undefined;

  constructor(name: string, options: ZoneOptions & { account: Account }, surroundings: Surroundings) {
    this.id = options.id ?? surroundings.newId();
    this.name = asciiName(name);
    this.displayName = name;
    this.account = options.account;
    this.plan = options.plan ?? "free";
    this.hidePlan = options.hidePlan ?? false;
    this.quota = options.quota === undefined ? QUOTAS[this.plan] : options.quota;
    this.status = options.status ?? "active";
    this.#surroundings = surroundings;
  }

  get size(): number {
    return this.#byId.size;
  }

  /** By name, type and ID, so that a write between two pages shifts rows. */
  get records(): readonly DnsRecord[] {
    this.#sorted ??= [...this.#byId.values()].sort(inListingOrder);
    return this.#sorted;
  }

  /** The names that have an A, AAAA or CNAME record, sorted. */
  get hostnames(): string[] {
    return [...new Set(this.records.filter(isAddressRecord).map(({ name }) => name))];
  }

  get(id: string): DnsRecord | undefined {
    return this.#byId.get(id);
  }

  at(name: string, type?: string): DnsRecord[] {
    const records = this.#byName.get(qualify(name, this.name)) ?? [];
    return records.filter((record) => type === undefined || record.type === type);
  }

  list(query: Query = {}): readonly DnsRecord[] {
    const filter = recordFilter(query);
    if (this.listsInstead) return filter ? this.listsInstead.filter(filter) : this.listsInstead;
    return filter ? [...this.#byId.values()].filter(filter).sort(inListingOrder) : this.records;
  }

  /** `fixed` sets what the API would not let a client choose, such as `meta: { read_only: true }`. */
  add(input: RecordInput, fixed: Partial<Pick<DnsRecord, "id" | "meta" | "created_on">> = {}): DnsRecord {
    const fields = this.#admit(input);
    if (this.quota !== null && this.size >= this.quota) throw new Refusal(81045, "The zone's record quota is used up");
    const now = this.#timestamp();
    const id = this.#surroundings.newId();
    return this.#store({ id, ...fields, meta: {}, created_on: now, modified_on: now, ...fixed });
  }

  update(id: string, changes: Partial<RecordInput>): DnsRecord {
    return this.#replace(id, { ...this.#editable(id), ...changes });
  }

  remove(id: string): DnsRecord {
    const record = this.#editable(id);
    this.#forget(id);
    return record;
  }

  /** Applies all of the batch, or throws its first error and applies none. */
  batch(batch: Batch): BatchResult {
    const [deletes, patches, puts] = [batch.deletes ?? [], batch.patches ?? [], batch.puts ?? []];
    const posts = batch.posts ?? [];
    const edits = [...deletes, ...patches, ...puts];
    const limit = this.plan === "free" ? 200 : 3500;
    if (edits.length + posts.length > limit) throw new Refusal(1004, `A batch takes at most ${limit} operations`);

    const originals = edits.flatMap(({ id }) => this.get(id) ?? []);
    const result: BatchResult = { deletes: [], patches: [], puts: [], posts: [] };
    try {
      for (const { id } of deletes) result.deletes.push(this.remove(id));
      for (const patch of patches) result.patches.push(this.update(patch.id, patch));
      for (const put of puts) result.puts.push(this.#replace(put.id, put));
      for (const post of posts) result.posts.push(this.add(post));
      return result;
    } catch (error) {
      for (const { id } of result.posts) this.#forget(id);
      for (const record of originals) this.#store(record);
      throw error;
    }
  }

  #editable(id: string): DnsRecord {
    const record = this.get(id);
    if (!record) throw new Refusal(81044, "No such record", 404);
    if (record.meta.read_only) throw new Refusal(1043, "This record is read-only");
    return record;
  }

  #replace(id: string, input: RecordInput): DnsRecord {
    const previous = this.#editable(id);
    if (input.type !== previous.type) throw new Refusal(1004, "A record's type cannot be changed");
    return this.#store({ ...previous, ...this.#admit(input, id), modified_on: this.#timestamp() });
  }

  #admit(input: RecordInput, replacedId?: string): RecordFields {
    const { quirks } = this.#surroundings;
    const fields = normalise(input, { zoneName: this.name, free: this.plan === "free", quirks });
    const others = this.#byName.get(fields.name)?.filter(({ id }) => id !== replacedId) ?? [];
    if (isAddressRecord(fields) && others.some((other) => other.meta.read_only && isAddressRecord(other))) {
      throw new Refusal(81062, "A record managed by Workers exists at that name");
    }
    refuseConflicts(fields, others, this.name);
    return fields;
  }

  #store(record: DnsRecord): DnsRecord {
    this.#forget(record.id);
    this.#byId.set(record.id, record);
    this.#byName.set(record.name, [...(this.#byName.get(record.name) ?? []), record]);
    this.#sorted = undefined;
    return record;
  }

  #forget(id: string): void {
    const record = this.get(id);
    if (!record) return;
    this.#byId.delete(id);
    this.#byName.set(record.name, this.#byName.get(record.name)?.filter((other) => other.id !== id) ?? []);
    this.#sorted = undefined;
  }

  #timestamp(): string {
    return new Date(this.#surroundings.now()).toISOString();
  }
}

function inListingOrder(a: DnsRecord, b: DnsRecord): number {
  if (a.name !== b.name) return a.name < b.name ? -1 : 1;
  if (a.type !== b.type) return a.type < b.type ? -1 : 1;
  return a.id < b.id ? -1 : 1;
}
