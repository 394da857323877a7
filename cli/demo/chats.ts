// The demo's conversations. In those that go wrong, each turn would pass if it were judged alone.
import { digest } from '../../functions/src/core/support/hash.js';
import { modelStep, toOtlp } from './made-up.js';
import {
  CHAT_FLOW,
  chanceOf,
  type DemoRelease,
  pick,
  SCENARIO,
  type SeededRandom,
  tenantAt,
} from './scenario.js';

export interface DemoTurn {
  traceId: string;
  start: number;
  spans: object;
  thumbs?: boolean;
}

type Exchange = [user: string, assistant: string];

function scriptOf(chance: SeededRandom, goesWrong: boolean): Exchange[] {
  const booking = `B-${1000 + Math.floor(9000 * chance('booking'))}`;
  const { question, answer, wrong } = pick(SCENARIO.topics, chance('topic'));
  const opening: Exchange = [
    `Hello, my booking is ${booking}. I would like to travel a day later.`,
    'Of course. There is room on the 9:15 and on the 14:30. Which would you like?',
  ];
  const moved: Exchange = [
    'The morning one, please.',
    `I have moved ${booking} to the 9:15 of the next day.`,
  ];
  const asked: Exchange = [question, answer];
  const thanks: Exchange = ['Thank you!', 'You are welcome. Have a good crossing.'];
  if (!goesWrong) return chance('long') < 0.5 ? [opening, moved, asked, thanks] : [opening, moved];
  const vague = 'You can find the answers to most questions on our website.';
  return pick<Exchange[]>(
    [
      [
        opening,
        [moved[0], 'Gladly. What is your booking number?'],
        [`I already told you: ${booking}.`, 'Thank you. And what would you like to change?'],
        ['Never mind, I will phone you.', 'Thank you for contacting us!'],
      ],
      [opening, moved, [question, vague], [question, vague], [`Again: ${question}`, vague]],
      [opening, moved, asked, [`Sorry, ${question}`, wrong], ['That is not what you said before.', vague]],
    ],
    chance('fault'),
  );
}

/** One chat, with about a minute between its turns. */
export function makeChat(seed: string, start: number, release: DemoRelease): DemoTurn[] {
  const chance = chanceOf(seed);
  const tenant = tenantAt(chance('tenant'));
  const goesWrong = chance('wrong') < 0.25;
  const attributes = {
    'session.id': `demo-chat-${digest(seed, 6)}`,
    'user.id': `${tenant.name}-user-${Math.floor(20 * chance('user'))}`,
    tenant: tenant.name,
  };
  const script = scriptOf(chance, goesWrong);
  return script.map(([input, output], at) => {
    const traceId = digest(`${seed}/${at}`);
    const prompt = { system: 'You are the help desk of a ferry company.', user: input };
    const steps = [modelStep(tenant.model, prompt, { text: output }, 350 + 900 * chance(`think/${at}`) ** 3)];
    const place = { traceId, start: start + at * 55_000 };
    return {
      ...place,
      thumbs: at === script.length - 1 && chance('answers') < 0.4 ? !goesWrong : undefined,
      spans: toOtlp(
        { name: CHAT_FLOW, type: 'flow', input, output, steps },
        { ...place, release: release.name, attributes },
      ),
    };
  });
}
