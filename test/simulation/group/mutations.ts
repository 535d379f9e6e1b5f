// For each invariant of a group, a safeguard to remove from the controller.

export const GROUP_MUTATIONS = [
  {
    without: "the leaver's wait",
    file: "src/plan/schedule.ts",
    replace: "awaitedUntil > now",
    by: "false",
    broken: /^answer:/,
    seed: 1,
  },
  {
    without: "the check of a member's group",
    file: "src/plan/group.ts",
    replace: "member?.group !== wanted.group",
    by: "!member",
    broken: /^ownership: .* a stranger's/,
    seed: 1,
  },
  {
    without: "the removal of outranked records",
    file: "src/plan/serving.ts",
    replace: "all.filter((record) => !stays(record))",
    by: "[]",
    broken: /^convergence: .* should be served by/,
    seed: 1,
  },
  {
    without: "the removal of the member record",
    file: "src/plan/membership.ts",
    replace: "[previous ?? [], copies].flat().map(remove)",
    by: "[]",
    broken: /^leak:/,
    seed: 1,
  },
];
