// A record's tags, each `name:value`.

import { type Parsed, quote } from "./text.ts";

const MAX_TAGS = 20;

/** Cloudflare ignores the case of a tag's name, and may list one with no value without its colon. */
function normalTag(tag: string): string {
  const [name = "", ...value] = tag.split(":");
  return `${name.toLowerCase()}:${value.join(":")}`;
}

export function parseTags(typed: readonly string[]): Parsed<string[]> {
  const tags = new Map<string, string>();
  for (const text of typed) {
    const [, name, value = ""] = /^([\w-]+)\s*:(\P{Cc}*)$/u.exec(text.trim()) ?? [];
    if (!name)
      return {
        error: `${quote(text)} is not a tag: write name:value, as in team:web, with only letters, digits, - and _ in the name`,
      };
    const tag = `${name}:${value.trim()}`;
    tags.set(normalTag(tag), tag);
  }
  if (tags.size > MAX_TAGS) return { error: `there are ${tags.size} tags, and a record can have ${MAX_TAGS}` };
  return { value: [...tags.values()].sort() };
}

export function sameTags(a: readonly string[], b: readonly string[]): boolean {
  const normal = (tags: readonly string[]): string => tags.map(normalTag).sort().join("\n");
  return normal(a) === normal(b);
}
