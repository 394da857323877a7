import { digest } from '../../functions/src/core/support/hash.js';
import { makeChat } from './chats.js';
import { type MadeUpStep, modelStep, retrieverStep, toOtlp } from './made-up.js';
import {
  answerOf,
  chanceOf,
  type DemoRelease,
  type DemoTenant,
  FAULTY,
  FIRST,
  MODELS,
  pick,
  SCENARIO,
  type SeededRandom,
  SOUND,
  SUPPORT_FLOW,
  tenantAt,
  TRIAGE_FLOW,
} from './scenario.js';

const HOUR = 3_600_000;

export interface DemoTrace {
  traceId: string;
  /** OTLP's ResourceSpans. */
  spans: object;
  /** Whether the answer was right. Absent where there was no answer. */
  right?: boolean;
  /** What its user said, if anything. */
  thumbs?: boolean;
}

function supportFlow(
  release: DemoRelease,
  tenant: DemoTenant,
  chance: SeededRandom,
): { flow: MadeUpStep; right?: boolean } {
  const topic = pick(SCENARIO.topics, chance('topic'));
  const input = pick(SCENARIO.openings, chance('opening')) + topic.question;
  const { context, output, missed } = answerOf(
    topic,
    { ...release, missRate: release.missRate + tenant.extraMissRate },
    chance,
  );
  const error = chance('error') < 0.015 ? 'RESOURCE_EXHAUSTED: the model is overloaded' : undefined;
  const prompt = { system: `Answer from these notes.\n${context.join('\n')}`, user: input };
  const steps = [
    retrieverStep('helpArticles', input, context, 60 + 120 * chance('search')),
    modelStep(
      tenant.model,
      prompt,
      error ? { error } : { text: output },
      (tenant.model === MODELS.large ? 650 : 300) + 1600 * chance('think') ** 3,
    ),
  ];
  return {
    flow: { name: SUPPORT_FLOW, type: 'flow', input, ...(error ? { error } : { output }), steps },
    right: error ? undefined : !missed,
  };
}

function triageFlow(chance: SeededRandom): MadeUpStep {
  const { text, queue } = pick(SCENARIO.tickets, chance('ticket'));
  const booking = `B-${1000 + Math.floor(9000 * chance('booking'))}`;
  const steps: MadeUpStep[] = [
    {
      name: 'findBooking',
      type: 'tool',
      input: { booking },
      output: { route: 'North Pier to Gull Island', paid: true },
      durationMs: 40 + 90 * chance('tool'),
    },
    modelStep(
      MODELS.small,
      { system: 'Name the queue for this ticket.', user: text },
      { text: queue },
      250 + 1000 * chance('think') ** 4,
    ),
  ];
  return { name: TRIAGE_FLOW, type: 'flow', input: { text, booking }, output: queue, steps };
}

/** Busy by day and quiet by night. */
function tracesIn(hour: number): number {
  return Math.round(17 - 9 * Math.cos(((hour % 24) - 2) * (Math.PI / 12)));
}

/** Made-up traces that started in a range, ending now. The same moment always gives the same trace id. */
export function makeTraffic(from: number, now: number): DemoTrace[] {
  const traces: DemoTrace[] = [];
  for (let hour = Math.floor(from / HOUR); hour * HOUR < now; hour++) {
    const release = [FAULTY, SOUND].find(({ age }) => now - hour * HOUR < age * HOUR) ?? FIRST;
    // It ends within its hour, so that a later start of the demo sends the rest.
    const chatStart = Math.floor((hour + 0.9 * chanceOf(`demo/${hour}`)('chat')) * HOUR);
    if (hour % 3 === 0)
      traces.push(
        ...makeChat(`demo/chat/${hour}`, chatStart, release).filter(
          ({ start }) => start >= from && start < now,
        ),
      );
    for (let index = 0; index < tracesIn(hour); index++) {
      const traceId = digest(`demo/${hour}/${index}`);
      const chance = chanceOf(traceId);
      const start = Math.floor((hour + chance('minute')) * HOUR);
      if (start < from || start >= now) continue;
      const user = Math.floor(20 * chance('user'));
      const tenant = tenantAt(chance('tenant'));
      const { flow, right } =
        chance('flow') < 0.7 ? supportFlow(release, tenant, chance) : { flow: triageFlow(chance) };
      traces.push({
        traceId,
        right,
        // Few users answer, and more of those who got a wrong answer.
        thumbs:
          right !== undefined && chance('answers') < (right ? 0.08 : 0.2)
            ? right !== chance('slip') < 0.1
            : undefined,
        spans: toOtlp(flow, {
          traceId,
          start,
          release: release.name,
          attributes: { 'user.id': `${tenant.name}-user-${user}`, tenant: tenant.name },
        }),
      });
    }
  }
  return traces;
}
