import { setTimeout as sleep } from 'node:timers/promises';

const REPEATS = 3;
const WAIT_LIMIT_MS = 300_000;

export async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** The run of median length, whole, so that its other figures belong together. */
export function medianRun(runs) {
  const middle = percentile(
    runs.map(({ seconds }) => seconds),
    0.5,
  );
  return runs.find(({ seconds }) => seconds === middle);
}

/** Runs each side three times, taking turns so that a busy moment falls on all, and gives their median runs. */
export async function inTurns(sides) {
  const runs = sides.map(() => []);
  for (let turn = 0; turn < REPEATS; turn++) {
    for (const [index, side] of sides.entries()) runs[index].push(await side());
  }
  return runs.map(medianRun);
}

/** Asks until `check` returns true, and says how often it asked. Otherwise `check` returns the ms to wait. */
export async function poll(what, check) {
  const deadline = performance.now() + WAIT_LIMIT_MS;
  for (let asked = 1; performance.now() < deadline; asked++) {
    const answer = await check();
    if (answer === true) return asked;
    await sleep(answer);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export function scaled(count, scale, least = 1) {
  return Math.max(least, Math.round(count * scale));
}
