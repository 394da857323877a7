import { describe, expect, test } from 'vitest';
import { diagnose } from '../../functions/src/core/diagnosis/diagnose.js';
import { diagnoseLatest } from '../../functions/src/core/diagnosis/over-time.js';
import { diagnoseWorld, makeSides, NAMES, namesOf, PASSES, PLANTS } from './world.js';

const LATENCY = { name: 'latencyMs', kind: 'latency', direction: 'lower' } as const;
const COST = { name: 'cost', kind: 'cost', direction: 'lower' } as const;
const sumOf = (field) => (steps) => steps.reduce((sum, step) => sum + (step[field] ?? 0), 0);
const empty = PLANTS['empty step'].plant;

/** The lookup comes back empty in 35% of the candidate's cases. */
function broken(made, side, random) {
  made.chance = 0.92;
  if (!side || random() >= 0.35) return;
  empty(made);
  made.chance = 0.3;
}

test('a broken step is one sentence with its numbers, and what merely came with it is not blamed', () => {
  const answer = diagnoseWorld({ seed: 1, decoys: true, shape: broken });
  expect(namesOf(answer)).toEqual([['step', 'lookup', 'empty']]);
  const [{ text, explains, examples, pair }] = answer.findings;
  expect(text).toMatch(
    /^`lookup` returned nothing in 3\d% of cases, up from 0%\. Those pass [23]\d% of the time, the rest 9\d%\. This accounts for about (9\d%|all) of the drop\.$/,
  );
  expect(explains + answer.unexplained).toBeCloseTo(1);
  expect(answer.verdict).toBe('worse');
  expect(answer.otherChanges.map(({ name }) => name).sort()).toEqual(['audit', 'prompt']);
  expect([examples.length, pair.failing]).toEqual([3, examples[0]]);
  expect(pair.steps[0]).toMatchObject({
    name: 'lookup',
    failing: expect.stringContaining('returned nothing'),
    differs: true,
  });
});

test('a fix is explained as a break is', () => {
  const answer = diagnose({
    outcome: PASSES,
    sides: makeSides({ seed: 1, shape: broken }).reverse(),
    names: NAMES,
  });
  expect(answer.verdict).toBe('better');
  expect(answer.findings[0].text).toMatch(
    /^`lookup` returned nothing in 0% of cases, down from 3\d%\. On the baseline, those pass.* of the rise\.$/,
  );
});

test('two causes each get their share', () => {
  const shape = (made, side, random) => {
    const draw = side ? random() : 1;
    made.chance = draw < 0.3 ? 0.2 : 0.9;
    if (draw < 0.2) empty(made);
    else if (draw < 0.3) made.answer.model = 'small';
  };
  const answer = diagnoseWorld({ seed: 2, cases: 1500, shape });
  expect(namesOf(answer)).toEqual([
    ['step', 'lookup', 'empty'],
    ['step', 'answer', 'small'],
  ]);
  expect(answer.findings.map(({ explains }) => explains)).toEqual([
    expect.closeTo(2 / 3, 0.8),
    expect.closeTo(1 / 3, 0.8),
  ]);
});

test('what a cause leaves unexplained is stated', () => {
  const shape = (made, side, random) => (broken(made, side, random), (made.chance -= 0.2 * side));
  const { unexplained, conclusion } = diagnoseWorld({ seed: 3, shape });
  expect(unexplained).toBeCloseTo(0.48, 0.7);
  expect(conclusion).toMatch(/^Of the drop, about [45]\d% stays unexplained\.$/);
});

test('a symptom that goes with the failures even better does not hide the step before it', () => {
  const shape = (made, side, random) => {
    broken(made, side, random);
    made.chance = Number(random() < made.chance);
    if (made.chance === 0) [made.answer.size, made.extra] = [12, { name: 'escalate', calls: 1 }];
  };
  expect(namesOf(diagnoseWorld({ seed: 4, shape }))).toEqual([['step', 'lookup', 'empty']]);
});

test('a failure and the steps that it kept from running are one finding', () => {
  const shape = (made, side, random) => {
    made.extra = { name: 'rank', calls: 1 };
    if (!side || random() >= 0.3) return;
    PLANTS['failed step'].plant(made);
    [made.extra, made.chance] = [undefined, 0.3];
  };
  const answer = diagnoseWorld({ seed: 5, shape });
  expect(namesOf(answer)).toEqual([['step', 'lookup', 'failed']]);
  expect(answer.findings[0].text).toContain('In nearly the same cases, `rank` did not run.');
  expect(answer.failures[0]).toMatchObject({
    step: 'lookup',
    message: 'timed out',
    baseline: 0,
    firstSeen: expect.closeTo(505, -1.5),
  });
});

describe('who is asking', () => {
  const acme = (made, share) => made.draw < share && (made.dimensions.tenant = 'acme');

  test('more cases of a hard group are a mix, although a step is then empty more often too', () => {
    const shape = (made, side, random) => {
      made.chance = 0.92;
      if (random() < (acme(made, side ? 0.6 : 0.15) ? 0.7 : 0.03)) {
        empty(made);
        made.chance = 0.25;
      }
    };
    const answer = diagnoseWorld({ seed: 6, shape });
    expect(namesOf(answer)).toEqual([['mix', 'tenant', 'acme']]);
    expect(answer.conclusion).toContain('For the same mix of cases, the app does about as it did.');
  });

  test('a step that breaks for one group alone is the step', () => {
    const shape = (made, side, random) =>
      acme(made, 0.4) && side && random() < 0.7 && (empty(made), (made.chance = 0.2));
    expect(namesOf(diagnoseWorld({ seed: 7, shape }))).toEqual([['step', 'lookup', 'empty']]);
  });

  test('a new step that only a hard group gets is not blamed for that group', () => {
    const shape = (made, side, random) => {
      broken(made, side, random);
      if (!acme(made, 0.3)) return;
      made.chance -= 0.3;
      if (side) made.extra = { name: 'translate', calls: 1 };
    };
    expect(namesOf(diagnoseWorld({ seed: 8, cases: 1000, shape }))).toEqual([['step', 'lookup', 'empty']]);
  });

  test('a group that both grew and got worse is two findings', () => {
    const shape = (made, side) => (made.chance = acme(made, side ? 0.5 : 0.2) ? 0.6 - 0.3 * side : 0.92);
    expect(namesOf(diagnoseWorld({ seed: 9, cases: 1000, shape }))).toEqual([
      ['group', 'tenant', 'acme'],
      ['mix', 'tenant', 'acme'],
    ]);
  });

  test('a new value may be a new prompt, so the app is not cleared', () => {
    const shape = (made, side) =>
      side && made.draw < 0.4 && ((made.dimensions.prompt = 'v2'), (made.chance = 0.4));
    expect(namesOf(diagnoseWorld({ seed: 10, shape }))).toEqual([['group', 'prompt', 'v2']]);
  });

  test('a good group that shrank is a mix', () => {
    const shape = (made, side, random) => {
      made.dimensions.tenant = made.draw < (side ? 0.1 : 0.6) ? 'acme' : `t${Math.floor(20 * random())}`;
      made.chance = made.dimensions.tenant === 'acme' ? 0.98 : 0.6;
    };
    const answer = diagnoseWorld({ seed: 11, shape });
    expect(namesOf(answer)).toEqual([['mix', 'tenant', 'acme']]);
    expect(answer.findings[0].text).toMatch(
      /^`tenant` is `acme` in [\d.]+% of cases, down from [56]\d%\. Those pass (9\d|100)% of the time, the rest [56]\d%/,
    );
  });
});

describe('a change in all cases', () => {
  test('is listed, and neither blamed nor cleared', () => {
    const answer = diagnoseWorld({
      seed: 12,
      shape: (made, side) => side && ((made.answer.model = 'small'), (made.chance -= 0.25)),
    });
    expect(answer.findings).toEqual([]);
    expect(answer.conclusion).toMatch(/^Nothing stands out.*Look first at what changed in all cases/);
    expect(answer.otherChanges.map(({ text }) => text)).toEqual([
      '`answer` used the model `small` in 100% of cases, up from 0%. Too few cases differ in this to show whether it matters.',
    ]);
  });

  test('is a finding if the step is plainly broken', () => {
    const answer = diagnoseWorld({
      seed: 13,
      shape: (made, side) => side && (empty(made), (made.chance = 0.2)),
    });
    expect(namesOf(answer)).toEqual([['step', 'lookup', 'empty']]);
    expect(answer.findings[0].text).toContain('but so may any other change');
  });
});

describe('latency and cost', () => {
  test('a step that is slower in all cases is found, and not the group that uses it most', () => {
    const shape = (made, side) => {
      made.value = sumOf('ms');
      made.lookup.ms *= (side ? 3 : 1) * (made.dimensions.tenant === 't0' ? 10 : 1);
    };
    const answer = diagnoseWorld({ seed: 14, decoys: true, shape }, LATENCY);
    expect(namesOf(answer)).toEqual([['step', 'lookup', 'latency']]);
    expect(answer.findings[0].text).toMatch(
      /^`lookup` takes [\d,]+ ms a case, up from 3\d\d ms\. This accounts for about (all|9\d%) of the rise\.$/,
    );
  });

  test('retries in some cases are found as such', () => {
    const shape = (made, side, random) => {
      made.value = sumOf('ms');
      if (side && random() < 0.25) Object.assign(made.lookup, { calls: 3, ms: 1500 });
    };
    expect(namesOf(diagnoseWorld({ seed: 15, shape }, LATENCY))[0]).toEqual(['step', 'lookup', 'repeated']);
  });

  test('a dearer model is named, though its step is named after it', () => {
    const shape = (made, side) => {
      made.value = sumOf('cost');
      const model = side ? 'huge' : 'large';
      Object.assign(made.answer, { name: `chat ${model}`, model, cost: side ? 0.006 : 0.002 });
    };
    expect(diagnoseWorld({ seed: 16, cases: 50, shape }, COST).findings.map(({ text }) => text)).toEqual([
      'Calling the model costs $0.006 a case, up from $0.002. The usual model is now `huge`, and was `large`. This accounts for about all of the rise.',
    ]);
  });
});

describe('too little to go by', () => {
  test('few cases', () => {
    const answer = diagnoseWorld({ seed: 17, cases: 12, shape: broken });
    expect(answer).toMatchObject({
      verdict: 'too-few',
      findings: [],
      summary: expect.stringContaining('too few cases'),
    });
  });

  test('many cases of few sessions', () => {
    expect(diagnoseWorld({ seed: 18, cases: 100, turns: 50, shape: broken }).verdict).toBe('too-few');
  });

  test('no cases on one side', () => {
    const answer = diagnose({
      outcome: PASSES,
      sides: [[], makeSides({ seed: 19, cases: 30 })[1]],
      names: NAMES,
    });
    expect(answer).toMatchObject({
      verdict: 'too-few',
      difference: null,
      interval: null,
      baseline: { cases: 0, mean: null },
    });
  });

  test('all pass on both sides', () => {
    const answer = diagnoseWorld({ seed: 20, cases: 50, shape: (made) => (made.chance = 1) });
    expect(answer).toMatchObject({
      verdict: 'no-clear-change',
      difference: 0,
      findings: [],
      conclusion: 'Nothing stands out.',
    });
    expect(answer.interval[0]).toBeLessThan(-0.04);
  });

  test('a baseline that was stored without steps does not make every step new', () => {
    const [before, after] = makeSides({ seed: 1, shape: broken });
    const answer = diagnose({
      outcome: PASSES,
      sides: [before.map((each) => ({ ...each, steps: undefined })), after],
      names: NAMES,
    });
    expect([answer.findings, answer.otherChanges]).toEqual([[], []]);
    expect(answer.warnings).toEqual([
      expect.stringMatching(/steps of 500 cases are not known, so only groups.*backfill --no-metrics/),
    ]);
  });

  test('cases that lost their score are pointed out', () => {
    const [before, after] = makeSides({ seed: 21, cases: 200 });
    const answer = diagnose({
      outcome: PASSES,
      sides: [before, after.map((each, at) => (at % 4 ? each : { ...each, value: undefined }))],
      names: NAMES,
    });
    expect(answer.warnings).toEqual([
      expect.stringMatching(/^75% of the candidate's cases have a value.*diagnose `errors` too/),
    ]);
  });
});

describe('finding when it began', () => {
  const inOrder = (...parts) => parts.flat().map((each, time) => ({ ...each, time: 60_000 * time }));

  test('the time is found to within a few cases', () => {
    const answer = diagnoseLatest(PASSES, inOrder(...makeSides({ seed: 22, shape: broken })));
    expect(Math.abs(answer.since / 60_000 - 500)).toBeLessThan(40);
    expect(namesOf(answer)[0]).toEqual(['step', 'lookup', 'empty']);
  });

  test('it is the start of a release, where one began about then', () => {
    const sides = makeSides({ seed: 22, shape: broken }).map((cases, side) =>
      cases.map((each) => ({ ...each, release: `r${side}` })),
    );
    const answer = diagnoseLatest(PASSES, inOrder(...sides));
    expect(answer.since).toBe(500 * 60_000);
    expect(answer.summary).toContain('Release r1 began at about that time.');
  });

  test('a release that has run beside another all along is held against that one', () => {
    const sides = makeSides({ seed: 24, shape: broken }).map((cases, side) =>
      cases.map((each, time) => ({ ...each, time, release: ['1.9', '1.10'][side] })),
    );
    expect(diagnoseLatest(PASSES, sides.reverse().flat())).toMatchObject({
      verdict: 'worse',
      candidate: { release: '1.10' },
      findings: [{ name: 'lookup' }],
    });
  });

  test('a drop that has since been mended is still found, and ends where it did', () => {
    const [before, after] = makeSides({ seed: 23, shape: broken });
    const answer = diagnoseLatest(PASSES, inOrder(before, after, makeSides({ seed: 23, shape: broken })[0]));
    expect(answer.verdict).toBe('worse');
    expect(Math.abs(answer.candidate.to / 60_000 - 1000)).toBeLessThan(40);
    expect(answer.warnings).toEqual([expect.stringContaining('It also changed at')]);
  });
});
