// Virtual time and seeded chance, in place of the globals that the controller uses.

interface Timer {
  at: number;
  run: () => void;
  unref: () => Timer;
}

const REAL = { Date, setTimeout, clearTimeout, random: Math.random };
const START = Date.UTC(2030, 0, 1);
let now = START;
/** The last is due first. */
let timers: Timer[] = [];

class VirtualDate extends Date {
  constructor(time: number | string = now) {
    super(time);
  }

  static override now() {
    return now;
  }
}

export function after(delayMs: number, run: () => void): Timer {
  const timer: Timer = { at: now + Math.max(Math.ceil(delayMs), 1), run, unref: () => timer };
  timers.splice(timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
  return timer;
}

export function cancel(timer: Timer) {
  const index = timers.indexOf(timer);
  if (index >= 0) timers.splice(index, 1);
}

function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** `body` must wait on nothing but this clock, so that no other code runs while the globals are replaced. */
export async function onVirtualTime<T>(seed: number, body: () => Promise<T>): Promise<T> {
  [now, timers] = [START, []];
  Object.assign(globalThis, {
    Date: VirtualDate,
    setTimeout: (run: () => void, delayMs: number) => after(delayMs, run),
    clearTimeout: cancel,
  });
  Math.random = seeded(seed);
  try {
    return await body();
  } finally {
    Object.assign(globalThis, { Date: REAL.Date, setTimeout: REAL.setTimeout, clearTimeout: REAL.clearTimeout });
    Math.random = REAL.random;
  }
}

/** Fires timers in order, letting promises settle after each, for as long as the next one's time passes `isDue`. */
export async function runWhile(isDue: (at: number) => boolean) {
  for (;;) {
    // Queued from a promise's continuation, a tick comes after every other continuation.
    await Promise.resolve();
    await new Promise((resolve) => process.nextTick(resolve));
    const next = timers.at(-1);
    if (!next || !isDue(next.at)) return;
    timers.pop();
    now = next.at;
    next.run();
  }
}

export async function advance(ms: number) {
  const end = now + ms;
  await runWhile((at) => at <= end);
  now = end;
}

export function elapsedSeconds() {
  return (now - START) / 1000;
}

export function between(least: number, most: number) {
  return least + Math.random() * (most - least);
}

export function nth<T>(items: readonly T[], index: number): T {
  return items[Math.floor(index) % items.length] as T;
}

export function anyOf<T>(items: readonly T[]): T {
  return nth(items, Math.random() * items.length);
}
