// Made-up traffic with a planted cause, among 20 steps and 10 dimensions that have nothing to do with the score.
import { packSteps } from '../../functions/src/core/cases/summary/summary.js';
import { diagnose } from '../../functions/src/core/diagnosis/diagnose.js';
import { fractionOf } from '../../functions/src/core/support/hash.js';
import { seeded } from '../scores/support.js';

export const PASSES = { name: 'quality', kind: 'passes', direction: 'higher' } as const;
export const DROP = 0.1;

/** Each changes an affected case, and says what the first finding must be. */
export const PLANTS = {
  'empty step': {
    plant: ({ lookup }) => Object.assign(lookup, { results: 0, size: 2 }),
    is: ['step', 'lookup', 'empty'],
  },
  'failed step': {
    plant: ({ lookup }) => Object.assign(lookup, { error: 'timed out', results: undefined, size: undefined }),
    is: ['step', 'lookup', 'failed'],
  },
  'missing step': { plant: (made) => (made.lookup = undefined), is: ['step', 'lookup', 'missing'] },
  'repeated step': { plant: ({ lookup }) => (lookup.calls = 3), is: ['step', 'lookup', 'repeated'] },
  'changed model': { plant: ({ answer }) => (answer.model = 'small'), is: ['step', 'answer', 'small'] },
  'fewer results': { plant: ({ lookup }) => (lookup.results = 1), is: ['step', 'lookup', 'results'] },
  'shorter output': { plant: ({ lookup }) => (lookup.size = 90), is: ['step', 'lookup', 'size'] },
  'new step': {
    plant: (made) => (made.extra = { name: 'rewrite', calls: 1 }),
    is: ['step', 'rewrite', 'ran'],
  },
  'one group': { is: ['group', 'tenant', 'acme'] },
  'changed mix': { is: ['mix', 'tenant', 'acme'] },
};

export interface World {
  seed: number;
  cases?: number;
  /** The turns of a session share their dimensions and their luck. */
  turns?: number;
  /** The release also brings a step to half of the cases and a prompt to all, and neither does any harm. */
  decoys?: boolean;
  /** One region has always done badly. */
  hardGroup?: boolean;
  /** Changes a case, given which side it is on. `made.chance` is its chance to pass. */
  shape?: (made, side: number, random: () => number) => unknown;
}

/** The generator's first numbers are nearly the same for seeds that lie close together. */
const spread = (seed: number) => 1 + Math.floor(2e9 * fractionOf(String(seed)));

export function makeSides({ seed, cases = 500, turns = 1, decoys, hardGroup, shape }: World) {
  const random = seeded(spread(seed));
  const between = (low, high) => low + (high - low) * random();
  const whole = (low, high) => Math.floor(between(low, high + 1));
  const noise = Array.from({ length: 20 }, (_, at) => ({
    name: `step${at}`,
    runs: at % 2 ? 1 : between(0.2, 0.95),
    fails: between(0, 0.04),
    empty: between(0, 0.15),
    repeats: between(0, 0.2),
    size: between(50, 3000),
  }));
  const sizes = Array.from({ length: 10 }, () => whole(2, 12));
  const usual = between(0.75, 0.95);

  return [0, 1].map((side) => {
    let session;
    return Array.from({ length: cases }, (_, at) => {
      if (at % turns === 0) {
        const dimensions = Object.fromEntries(
          sizes.map((size, index) => [`d${index}`, `v${Math.floor(size * random() ** 1.5)}`]),
        );
        session = {
          id: `${side}/${at}`,
          dimensions,
          user: `u${whole(1, 60)}`,
          tenant: random(),
          luck: random(),
        };
      }
      const made = {
        chance: usual - (hardGroup && session.dimensions.d0 === 'v1' ? 0.3 : 0),
        draw: session.tenant,
        dimensions: {
          ...session.dimensions,
          tenant: `t${Math.floor(4 * session.tenant)}`,
          prompt: decoys && side ? 'v2' : 'v1',
        },
        lookup: {
          name: 'lookup',
          calls: 1,
          ms: whole(50, 150),
          results: whole(3, 8),
          size: whole(600, 4000),
        },
        answer: {
          name: 'answer',
          calls: 1,
          ms: whole(300, 1500),
          model: 'large',
          size: whole(100, 900),
          tokens: 1000,
          cost: 0.002,
        },
        extra: undefined,
      };
      shape?.(made, side, random);
      const steps = noise.flatMap(({ name, runs, fails, empty, repeats, size }) => {
        if (random() >= runs) return [];
        const [calls, ms] = [random() < repeats ? whole(2, 4) : 1, whole(1, 20)];
        if (random() < fails) return { name, calls, ms, error: 'gave up' };
        return {
          name,
          calls,
          ms,
          results: random() < empty ? 0 : whole(1, 6),
          size: Math.round(size * between(0.3, 2)),
        };
      });
      const decoy = decoys && side && random() < 0.5 ? { name: 'audit', calls: 1 } : undefined;
      const all = [made.lookup, ...steps, decoy, made.extra, made.answer].filter(Boolean);
      // Most turns go as their session does.
      const luck = turns > 1 && random() < 0.7 ? session.luck : random();
      return {
        traceId: `${side}-${at}`,
        flow: 'qa',
        time: side * cases + at,
        value: made.value?.(all) ?? Number(luck < made.chance),
        failed: false,
        cluster: turns > 1 ? session.id : undefined,
        userId: session.user,
        dimensions: made.dimensions,
        steps: packSteps({ steps: [{ name: '', calls: 1 }, ...all] }),
      };
    });
  });
}

/** Between 15% and 45% of the candidate's cases are affected, by as much as makes a drop of ten points. */
export function planting(kind: string, seed: number): World['shape'] {
  const share = 0.15 + 0.3 * seeded(spread(seed + 1e6))();
  return (made, side, random) => {
    const { plant } = PLANTS[kind];
    const inGroup = made.draw < (kind === 'one group' ? share : 0.15 + side * share);
    if (!plant && inGroup) made.dimensions.tenant = 'acme';
    const isAffected = plant ? side && random() < share : inGroup && (side || kind === 'changed mix');
    if (!isAffected) return;
    plant?.(made);
    made.chance -= DROP / share;
  };
}

export const NAMES = [
  { label: 'in release 1', release: '1' },
  { label: 'in release 2', release: '2' },
];

export const diagnoseWorld = (world: World, outcome = PASSES) =>
  diagnose({ outcome, sides: makeSides(world), names: NAMES });
export const namesOf = ({ findings }) => findings.map(({ kind, name, value }) => [kind, name, value]);
