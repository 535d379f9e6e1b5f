// Tells from one process's requests which resource is at work, and keeps that resource's referee informed.
import type { CloudflareDns } from "../../src/api/cloudflare-dns.ts";
import type { BatchBody } from "../../src/cloudflare/transport.ts";
import type { Cluster } from "./cluster.ts";
import { Knowledge } from "./knowledge.ts";
import { Referee } from "./safety.ts";
import { markerOf } from "./standing.ts";
import type { View } from "./view.ts";
import type { World } from "./world.ts";

export class Observer {
  readonly knowledge = new Knowledge((formerView) => this.#spreadNews(formerView));
  readonly #world: World;
  readonly #cluster: Cluster;
  /** By owner ID. */
  readonly #referees = new Map<string, Referee>();
  /** A pass that has made no request yet. Its first says whose it is. */
  #unclaimed: { referee?: Referee } | undefined;
  #lastSaver: Referee | undefined;

  constructor(world: World, cluster: Cluster) {
    this.#world = world;
    this.#cluster = cluster;
  }

  /** Returns what to call when the pass ends. */
  passBegins() {
    const pass: { referee?: Referee } = {};
    this.#unclaimed = pass;
    this.#world.counts.passes++;
    return (succeeded: boolean) => {
      if (succeeded) pass.referee?.passSucceeded(this.#referees.size > 1);
    };
  }

  secretRead(name: string) {
    const resource = this.knowledge.resources.get(name) as CloudflareDns;
    this.#world.note?.(`${this.#cluster.name}/${name} begins a pass`);
    this.#claimPass(resource).passBegins(resource);
  }

  /** Returns what to call if the reply arrives. */
  saveSent(base: CloudflareDns, isStatus: boolean) {
    const referee = this.#claimPass(base);
    if (isStatus) referee.saveBegins(base);
    return (saved: CloudflareDns) => {
      this.knowledge.learnResource(saved);
      if (!isStatus) return;
      referee.saveEnds();
      this.#lastSaver = referee;
    };
  }

  /** Returns what to call if the batch lands. */
  batchSent(zoneId: string, body: BatchBody) {
    const zone = this.#world.zone(zoneId);
    const edited = [...body.deletes, ...body.patches].flatMap(({ id }) => this.#world.lastSeen(zone, id) ?? []);
    // A sweep deletes, and a restore writes, the markers of owners that are gone.
    const living = [...this.#cluster.resources.values()].map((resource) => this.#ownerOf(resource));
    const signer = [...body.posts, ...body.patches, ...edited]
      .map(markerOf)
      .find((owner) => living.includes(owner ?? ""));
    const referee = this.#referees.get(signer ?? "") ?? this.#lastSaver;
    if (!referee) this.#world.violate("intent", `a batch for ${zone.name} was sent before any save`);
    return referee?.batchSent(zone, body);
  }

  /** Whether the resource has had a pass since this process saw everything that others did to its zones. */
  isInformed(resource: CloudflareDns) {
    const { spec, status } = resource;
    const seenAt = this.#referees.get(this.#ownerOf(resource))?.seenAt;
    const world = this.#world;
    return world.zones
      .filter(({ id, name }) => spec.zones.some((z) => z.name === name) || status?.zones?.some((z) => z.id === id))
      .every(
        (zone) => (seenAt?.get(zone.id) ?? 0) - world.lagMs > world.lastChangeByOthers(zone, status?.ownerId ?? ""),
      );
  }

  #ownerOf({ metadata }: CloudflareDns) {
    return `${this.#cluster.name}/${metadata.uid}`;
  }

  #claimPass(resource: CloudflareDns) {
    const owner = this.#ownerOf(resource);
    const referee = this.#referees.get(owner) ?? new Referee(this.#world, this.#cluster, this.knowledge, resource);
    this.#referees.set(owner, referee);
    if (this.#unclaimed) this.#unclaimed.referee = referee;
    this.#unclaimed = undefined;
    return referee;
  }

  #spreadNews(formerView: View | undefined) {
    for (const resource of this.knowledge.resources.values()) {
      this.#cluster.tenancyOf(resource).note(resource, this.knowledge.view);
      if (formerView) this.#referees.get(this.#ownerOf(resource))?.viewChanged(resource, formerView);
    }
  }
}
