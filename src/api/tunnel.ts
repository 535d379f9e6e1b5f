import { z } from "zod";
import { metadataSchema } from "./metadata.ts";
import { credentialsSchema } from "./spec.ts";

/** The fields of a CloudflareTunnel that cfdns reads. Its other fields belong to whichever operator runs the tunnel. */
export const tunnelSchema = z
  .object({
    metadata: metadataSchema,
    spec: z
      .object({
        tunnel: z
          .object({
            name: z.string().optional().describe("The tunnel's name, looked up when status.tunnelDomain is empty."),
          })
          .optional()
          .describe("The tunnel in Cloudflare."),
        cloudflare: credentialsSchema
          .optional()
          .describe("The account and its API token, also used by a CloudflareDNS that has none of its own."),
      })
      .optional()
      .describe("Which tunnel this is, and in which account."),
    status: z
      .object({
        tunnelDomain: z.string().optional().describe("The hostname that records for this tunnel point at."),
      })
      .optional()
      .describe("Written by the operator that runs the tunnel, if there is one."),
  })
  .describe("Names a Cloudflare Tunnel for a CloudflareDNS to point at. cfdns never creates or changes the tunnel.");

export type Tunnel = z.infer<typeof tunnelSchema>;
