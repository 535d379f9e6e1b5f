/** The longest key that Kubernetes allows. */
const MAX_WORD = 317;

function isWithinEdits(a: string, b: string, edits: number): boolean {
  if (edits < 0 || Math.abs(a.length - b.length) > edits) return false;
  if (a === b) return true;
  const [restOfA, restOfB] = [a.slice(1), b.slice(1)];
  if (a[0] === b[0]) return isWithinEdits(restOfA, restOfB, edits);
  return (
    (a[0] === b[1] && a[1] === b[0] && isWithinEdits(a.slice(2), b.slice(2), edits - 1)) ||
    isWithinEdits(restOfA, restOfB, edits - 1) ||
    isWithinEdits(restOfA, b, edits - 1) ||
    isWithinEdits(a, restOfB, edits - 1)
  );
}

/** Whether `typed` is `meant`, give or take case, outer spaces and a slip of the fingers. */
export function isSlipOf(typed: string, meant: string): boolean {
  return isWithinEdits(typed.trim().toLowerCase(), meant.toLowerCase(), meant.length > 5 ? 2 : 1);
}

/**
 * Stricter than `isSlipOf`, for words whose neighbours are often real, such as `tier-a` and `tier-b`: they differ in
 * case, or by one letter left out, added or swapped with the next.
 */
export function isTypoOf(typed: string, meant: string): boolean {
  const [a, b] = [typed.trim().toLowerCase(), meant.trim().toLowerCase()];
  if (a === b) return true;
  const [letters, others] = [/[a-z]/g, /[^a-z]/g];
  if (Math.min(a.length, b.length) < 3 || Math.max(a.length, b.length) > MAX_WORD) return false;
  if (a.replace(letters, "") !== b.replace(letters, "") || !isWithinEdits(a, b, 1)) return false;
  const sorted = (word: string): string => word.replace(others, "").split("").sort().join("");
  return a.length !== b.length || sorted(a) === sorted(b);
}
