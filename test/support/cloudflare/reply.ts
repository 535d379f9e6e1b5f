export interface Reply {
  status: number;
  body: {
    success: boolean;
    errors: { code: number; message: string }[];
    messages: never[];
    result: unknown;
    result_info?: PageInfo;
  };
}

export interface PageInfo {
  page: number;
  per_page: number;
  count: number;
  total_count: number;
  total_pages: number;
}

/** One of Cloudflare's errors. The wording is the stand-in's own, since clients must match the code. */
export class Refusal extends Error {
  readonly code: number;
  readonly status: number;
  /** The reply has one error for each. */
  readonly messages: string[];

  constructor(code: number, message: string | string[], status = 400) {
    const messages = [message].flat();
    super(messages.join("; "));
    this.messages = messages;
    this.code = code;
    this.status = status;
  }
}

export function success(result: unknown): Reply {
  return { status: 200, body: { success: true, errors: [], messages: [], result } };
}

export function failure(status: number, code: number, ...messages: string[]): Reply {
  const errors = messages.map((message) => ({ code, message }));
  return { status, body: { success: false, errors, messages: [], result: null } };
}

export type Query = Record<string, string | undefined>;

export function page(rows: readonly unknown[], query: Query, size: { default: number; max: number }): Reply {
  const number = Number(query.page ?? 1);
  const asked = Number(query.per_page ?? size.default);
  if (![number, asked].every((value) => Number.isInteger(value) && value > 0)) {
    throw new Refusal(1004, "page and per_page must be positive integers");
  }
  const perPage = Math.min(asked, size.max);
  const result = rows.slice((number - 1) * perPage, number * perPage);
  const reply = success(result);
  reply.body.result_info = {
    page: number,
    per_page: perPage,
    count: result.length,
    total_count: rows.length,
    total_pages: Math.ceil(rows.length / perPage),
  };
  return reply;
}
