import type { Hold } from "../api/hold.ts";

/** Whether something counts: yes, with what follows; certainly not, with why; or it cannot be told. */
export type Answer<T> =
  | { readonly is: "yes"; readonly value: T }
  /** `wouldNotCount`: what is missing would give no names if it were there. */
  | { readonly is: "no"; readonly why: string; readonly isMissing?: true; readonly wouldNotCount?: boolean }
  | { readonly is: "unknown"; readonly hold: Hold };

export const YES: Answer<true> = { is: "yes", value: true };

export function yes<T>(value: T): Answer<T> {
  return { is: "yes", value };
}

export function no(why: string): Answer<never> {
  return { is: "no", why };
}

/** No, but only because something that is referred to does not exist. What was published is kept. */
export function missing(why: string): Answer<never> {
  return { is: "no", why, isMissing: true };
}

export function unknown(hold: Hold): Answer<never> {
  return { is: "unknown", hold };
}

/** A certain no outweighs a doubt. */
export function allOf(answers: readonly Answer<true>[]): Answer<true> {
  return answers.find(({ is }) => is === "no") ?? answers.find(({ is }) => is === "unknown") ?? YES;
}
