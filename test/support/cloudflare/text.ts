import { Refusal } from "./reply.ts";

export interface TextStyle {
  /** `bare` holds only where that loses nothing. Long text is always quoted and split. */
  txt: "as-sent" | "quoted" | "bare";
  txtNonAscii: "raw" | "escaped";
}

const STRING = /"((?:[^"\\]|\\.)*)"/gs;
const STRINGS = new RegExp(`^(?:${STRING.source} *)+$`, "s");
const STRING_BYTES = 255;
const RECORD_BYTES = 4096;

/** What a resolver would make of TXT content, quoted or bare. */
export function textOf(content: string): string {
  if (!STRINGS.test(content)) return content;
  // One character for each byte, since `\DDD` is a byte and a string may end within a character.
  const inner = [...Buffer.from(content).toString("latin1").matchAll(STRING)].map(([, part]) => part).join("");
  const bytes = inner.replace(/\\(?:(\d{3})|(.))/gs, (_, code, literal) => literal ?? String.fromCharCode(code));
  return Buffer.from(bytes, "latin1").toString();
}

/** The content in the form that the limits count, whichever way it is listed. */
export function countedText(content: string): string {
  return quoted(textOf(content));
}

/** TXT content as Cloudflare would list it. Throws what it would refuse. */
export function listedText(content: string, { txt, txtNonAscii }: TextStyle): string {
  const quotes = content.replace(/\\./gs, "").split('"').length - 1;
  if (quotes % 2 === 1) throw new Refusal(1004, "The content has unbalanced quotes");
  const text = textOf(content);
  if (text === "") throw new Refusal(1004, "The content is empty");
  if (Buffer.byteLength(quoted(text)) > RECORD_BYTES) throw new Refusal(1004, "The content is over 4096 bytes");

  const isShort = Buffer.byteLength(text) <= STRING_BYTES;
  if (isShort && txt === "as-sent" && text === content) return text;
  if (isShort && txt === "bare" && !/["\\]/.test(text)) return text;
  const listed = isShort && txt === "as-sent" ? content : quoted(text);
  return txtNonAscii === "raw" ? listed : listed.replace(/[^ -~]/gu, escapeBytes);
}

function quoted(text: string): string {
  const strings = [""];
  let room = STRING_BYTES;
  for (const character of text) {
    const size = Buffer.byteLength(character);
    if (size > room) {
      strings.push("");
      room = STRING_BYTES;
    }
    strings[strings.length - 1] += character;
    room -= size;
  }
  return strings.map((string) => `"${string.replace(/["\\]/g, "\\$&")}"`).join(" ");
}

function escapeBytes(character: string): string {
  return [...Buffer.from(character)].map((byte) => `\\${String(byte).padStart(3, "0")}`).join("");
}
