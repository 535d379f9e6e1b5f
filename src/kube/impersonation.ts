import type { OutgoingHttpHeaders } from "node:http";
import { z } from "zod";

/** Node writes each character of a header as one byte, and the API server reads UTF-8. */
const headerText = z.coerce.string().transform((text) => Buffer.from(text).toString("latin1"));

export const impersonationSchema = z
  .object({
    as: headerText.nullish(),
    "as-uid": headerText.nullish(),
    "as-groups": z.array(headerText).nullish(),
    "as-user-extra": z.record(z.string(), z.array(headerText)).nullish(),
  })
  .refine(
    (user) =>
      user.as || !(user["as-uid"] || user["as-groups"]?.length || Object.keys(user["as-user-extra"] ?? {}).length),
    { path: ["as"], error: "is needed beside as-uid, as-groups or as-user-extra" },
  );

function extraHeader(key: string): string {
  return `Impersonate-Extra-${encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29")}`;
}

export function impersonationHeaders(user: z.infer<typeof impersonationSchema>): OutgoingHttpHeaders {
  const extras = Object.entries(user["as-user-extra"] ?? {}).map(
    ([key, values]) => [extraHeader(key), values] as const,
  );
  return {
    ...(user.as && { "Impersonate-User": user.as }),
    ...(user["as-uid"] && { "Impersonate-Uid": user["as-uid"] }),
    ...(user["as-groups"] && { "Impersonate-Group": user["as-groups"] }),
    ...Object.fromEntries(extras),
  };
}
