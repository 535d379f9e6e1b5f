// One member's tunnel, and the API that tells its ID.
import type { CloudflareModel } from "../../support/cloudflare/model.ts";
import { failure, page, type Reply } from "../../support/cloudflare/reply.ts";
import type { Hindrances } from "./hindrances.ts";

export const TUNNEL_TROUBLES = ["unavailable", "unavailable", "missing"] as const;

export class Tunnel {
  readonly domain: string;
  trouble: (typeof TUNNEL_TROUBLES)[number] | undefined;
  /** Whether the running process has been told the ID, which then stands while the API is unavailable. */
  isKnown = false;
  readonly #hindrances: Hindrances;

  constructor(cloudflare: CloudflareModel, name: string, hindrances: Hindrances) {
    this.domain = `${cloudflare.addTunnel(name).id}.cfargotunnel.com`;
    this.#hindrances = hindrances;
  }

  lookUp(serve: () => Reply) {
    if (this.trouble !== "unavailable") this.isKnown = !this.trouble;
    this.#hindrances.set("no tunnel", !this.isKnown);
    if (!this.trouble) return serve();
    return this.trouble === "missing" ? page([], {}, { default: 20, max: 1000 }) : failure(503, 10001, "Unavailable");
  }
}
