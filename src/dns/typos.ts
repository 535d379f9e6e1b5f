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
