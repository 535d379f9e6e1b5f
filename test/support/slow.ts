/** The few tests that would take CI past its ten minutes run only on request. */
export const RUNS_SLOW_TESTS = Boolean(process.env.SLOW_TESTS);
