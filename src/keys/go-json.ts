/** A map of strings as Go's json.Marshal writes it, so that a Go operator sees no change to undo. */
export function marshalLikeGo(map: Readonly<Record<string, string>>): string {
  // Joined by hand, because an object would put integer-like keys first.
  const members = Object.entries(map)
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .map(([key, value]) => `${quote(key)}:${quote(value)}`);
  return `{${members.join(",")}}`;
}

function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
