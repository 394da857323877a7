import { fractionOf } from '../../functions/src/core/support/hash.js';
import { readPackageJson } from '../package.js';

export interface DemoTopic {
  id: string;
  question: string;
  passage: string;
  answer: string;
  wrong: string;
  reference: string;
}

export const SCENARIO = readPackageJson<{
  topics: DemoTopic[];
  openings: string[];
  tickets: { text: string; queue: string }[];
}>('emulator-data/demo/help-desk.json');

export const SUPPORT_FLOW = 'demoSupportFlow';
export const TRIAGE_FLOW = 'demoTriageFlow';
export const CHAT_FLOW = 'demoChatFlow';

/** Made-up models, with made-up prices. */
export const MODELS = { large: 'demo/large-model', small: 'demo/small-model' };
export const PRICES = {
  [MODELS.large]: { input: 3, output: 15 },
  [MODELS.small]: { input: 0.3, output: 1.2 },
};

export interface DemoTenant {
  name: string;
  /** Of all traffic. */
  share: number;
  model: string;
  /** How much more often than the others' its searches miss. */
  extraMissRate: number;
}

/** The last is so small that its figures are mostly luck, which a breakdown must not mistake for a finding. */
export const TENANTS: DemoTenant[] = [
  { name: 'demo-harbour', share: 0.42, model: MODELS.large, extraMissRate: 0 },
  { name: 'demo-islands', share: 0.3, model: MODELS.small, extraMissRate: 0 },
  { name: 'demo-river', share: 0.17, model: MODELS.small, extraMissRate: 0.15 },
  { name: 'demo-lakes', share: 0.107, model: MODELS.large, extraMissRate: 0 },
  { name: 'demo-trial', share: 0.003, model: MODELS.small, extraMissRate: 0.2 },
];

export function tenantAt(fraction: number): DemoTenant {
  let upTo = 0;
  return TENANTS.find(({ share }) => fraction < (upTo += share)) ?? pick(TENANTS, 0);
}

export interface DemoRelease {
  name: string;
  /** How many hours ago it went out. */
  age: number;
  /** How often its retriever misses the right passage, after which the model makes an answer up. */
  missRate: number;
  /** How often it finds nothing at all, with the same result. */
  emptyRate: number;
}

/** The regression to find. */
export const FAULTY: DemoRelease = { name: '2.4.0', age: 50, missRate: 0.04, emptyRate: 0.32 };
export const SOUND: DemoRelease = { name: '2.3.1', age: 115, missRate: 0.04, emptyRate: 0 };
export const FIRST: DemoRelease = { name: '2.3.0', age: Infinity, missRate: 0.05, emptyRate: 0 };

/** Repeatable chance: the same seed and name always give the same number in [0, 1). */
export type SeededRandom = (name: string) => number;

export function chanceOf(seed: string): SeededRandom {
  return (name) => fractionOf(`${seed}/${name}`);
}

export function pick<T>(items: readonly T[], fraction: number): T {
  return items[Math.floor(fraction * items.length)] as T;
}

/** What a release retrieves and answers on a topic. */
export function answerOf(
  topic: DemoTopic,
  release: Pick<DemoRelease, 'missRate' | 'emptyRate'>,
  chance: SeededRandom,
): { context: string[]; output: string; missed: boolean } {
  if (chance('miss') < release.emptyRate) return { context: [], output: topic.wrong, missed: true };
  const missed = chance('miss') < release.emptyRate + release.missRate;
  const others = SCENARIO.topics
    .filter((other) => other !== topic)
    .sort((a, b) => chance(a.id) - chance(b.id));
  const context = [...(missed ? [] : [topic]), ...others].slice(0, 2).map(({ passage }) => passage);
  return { context, output: missed ? topic.wrong : topic.answer, missed };
}
