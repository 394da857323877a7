import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../functions/src/config/config.js';
import { previewTrace } from '../../functions/src/core/monitors/preview.js';
import { flowSpans } from '../support/spans.js';
import { decodeSpans } from '../traces/captures.js';
import { scoreOne } from './support.js';

const PASSAGE =
  'The ferry to Gull Island leaves North Pier at 09:15 and takes 45 minutes. A return ticket costs 1,200.50 euros, and children under 12 travel free. Dogs must be kept on a lead.';
const score = (output, more = {}) => scoreOne('context_support', { output, context: [PASSAGE], ...more });

test('an answer that keeps to its passage passes, and one about something else fails with its sentences', async () => {
  expect(await score('The ferry leaves North Pier at 9:15, and takes 45 minutes.')).toMatchObject({
    passed: true,
    details: { sentences: [], numbers: [], names: [] },
  });
  expect(
    await score(
      'The ship has a casino run by Captain Ahab. Dogs must be kept on a lead. Its restaurant serves lobster daily.',
    ),
  ).toMatchObject({
    passed: false,
    details: {
      sentences: ['The ship has a casino run by Captain Ahab.', 'Its restaurant serves lobster daily.'],
      names: ['Captain Ahab'],
    },
  });
});

test.for([
  ['09:15', '09:50'],
  ['45', '55'],
  ['45', '5'],
  ['45', 'fifty'],
  ['45', 'about 55'],
  ['1,200.50', '1,300.50'],
  ['1,200.50', '12,005'],
  ['12 ', '16 '],
  ['12 ', '45 '],
])('the passage itself fails with %s changed to %s', async ([was, is]) => {
  const changed = PASSAGE.replace(was, is);
  // A number that the answer uses rightly elsewhere cannot be told from a swap, so that other use is left out.
  const output = is === '45 ' ? changed.slice(changed.indexOf('A return')) : changed;
  const result = await score(output);
  expect(result.passed).toBe(false);
  expect(result.details.numbers).toEqual([is.replace('about', '').trim()]);
});

test.for([
  'A return ticket costs €1200.5.',
  'A return ticket costs 1.200,50 euros.',
  'A return ticket costs 1 200,50 euros.',
  'Children under twelve travel free.',
  'Children under １２ travel free.',
  'Children under ١٢ travel free.',
  '1. The ferry leaves North Pier at 9:15 [2].\n2. **Dogs** must be kept on a lead.\n- 3) Children travel free.',
])('another way to write a number is no other number: %s', async (output) => {
  expect(await score(output)).toMatchObject({ passed: true, details: { numbers: [] } });
});

test("a number or a name of the user's own is not made up", async () => {
  const output = 'For booking 77341, Dr Okafor, the ferry to Gull Island leaves North Pier at 9:15.';
  expect(await score(output)).toMatchObject({ passed: false, details: { numbers: ['77341'] } });
  const history = [{ role: 'user', content: 'I am Dr Okafor.' }];
  expect(await score(output, { input: 'My booking is 77341.', history })).toMatchObject({
    passed: true,
    details: { names: [] },
  });
});

describe.for([
  [
    'Chinese',
    '前往海鸥岛的渡轮每天上午从北码头出发，航程需要45分钟。儿童可以免费乘坐。',
    '渡轮每天上午从北码头出发，航程需要45分钟。',
    '船上设有赌场和游泳池，还提供龙虾晚餐。',
  ],
  [
    'Japanese',
    'カモメ島行きのフェリーは北埠頭から毎朝出発します。所要時間は45分です。',
    'フェリーは北埠頭から出発し、所要時間は45分です。',
    '船内にはカジノと温水プールがあります。',
  ],
  [
    'Korean',
    '갈매기섬으로 가는 여객선은 북쪽 부두에서 매일 출발하며 45분이 걸립니다.',
    '여객선이 북쪽 부두에서 매일 출발하고 45분 걸립니다.',
    '선내에는 카지노와 수영장이 있습니다.',
  ],
  [
    'Thai',
    'เรือข้ามฟากออกจากท่าเรือเหนือทุกเช้าและใช้เวลา 45 นาที',
    'เรือออกจากท่าเรือเหนือทุกเช้า ใช้เวลา 45 นาที',
    'มีคาสิโนและสระว่ายน้ำให้บริการ',
  ],
  [
    'Russian',
    'Паром на остров отправляется от северного причала каждое утро и идёт 45 минут.',
    'Паром отправляется от северного причала и идёт 45 минут.',
    'На борту есть казино и бассейн.',
  ],
  [
    'Arabic',
    'تغادر العبارة الرصيف الشمالي كل صباح وتستغرق الرحلة 45 دقيقة.',
    'تغادر العبارة الرصيف الشمالي وتستغرق الرحلة 45 دقيقة.',
    'يوجد على متن السفينة مطعم ومسبح.',
  ],
  [
    'Hindi',
    'नौका हर सुबह उत्तरी घाट से चलती है और यात्रा में 45 मिनट लगते हैं।',
    'नौका उत्तरी घाट से चलती है और 45 मिनट लगते हैं।',
    'जहाज़ पर कैसीनो तथा तरणताल उपलब्ध रहेगा।',
  ],
])('in %s', ([, passage, faithful, invented]) => {
  test('a faithful answer passes, and an invented one or a changed number fails', async () => {
    const outputs = [faithful, invented, faithful.replace('45', '25')];
    const scores = await Promise.all(outputs.map((output) => score(output, { context: [passage] })));
    expect(scores.map(({ passed }) => passed)).toEqual([true, false, false]);
  });
});

test("a tool's result counts, and its arguments do not", async () => {
  const toolCalls = [
    {
      name: 'order',
      arguments: { days: 19 },
      result: { status: 'shipped', deliveryDays: 14, carrier: 'Seapost' },
    },
  ];
  const of = (days) =>
    score(`Your order has shipped with Seapost, delivery in ${days} days.`, { context: [], toolCalls });
  expect([(await of(14)).passed, (await of(19)).passed]).toEqual([true, false]);
});

test('an output or a passage that is an object is read by its values', async () => {
  const context = [{ content: [{ text: PASSAGE }] }];
  expect(await score({ reply: 'Dogs must be kept on a lead.', minutes: 45 }, { context })).toMatchObject({
    value: 1,
  });
});

test('with nothing to go by, an answer is unsupported, and an admission of that is not', async () => {
  expect(await score('It leaves at noon.', { context: [] })).toMatchObject({
    value: 0,
    reason: expect.stringContaining('context is empty'),
  });
  expect(await score("I'm sorry, but I don't have that information.", { context: [] })).toMatchObject({
    value: 1,
  });
  expect(await score('I do not know, but it probably leaves at noon.', { context: [] })).toMatchObject({
    value: 0,
  });
  expect(await score(' ')).toMatchObject({ value: 0, reason: 'The output is empty.' });
  expect(await score('No.')).toMatchObject({ state: 'skipped' });
  expect(await score('At noon.', { context: undefined })).toMatchObject({ state: 'skipped' });
});

test('in production, a search that found nothing scores 0, and a flow that never searches is skipped', async () => {
  const config = parseConfig({ monitors: [{ flow: '*', metrics: ['context_support'] }] });
  const scoreOf = async (steps) => {
    const [trace] = decodeSpans(flowSpans({ input: 'When?', output: 'It leaves at noon.', steps })).traces;
    return (await previewTrace(trace, config, true)).cases[0].scores[0];
  };
  expect(await scoreOf([{ name: 'docs', type: 'retriever', output: { documents: [] } }])).toMatchObject({
    value: 0,
  });
  expect(await scoreOf([])).toMatchObject({ state: 'skipped' });
});

test('what it cannot see: a negation passes, and a fair paraphrase fails', async () => {
  expect((await score('Dogs must not be kept on a lead.')).passed).toBe(true);
  expect((await score('Your hound needs leashing aboard.')).passed).toBe(false);
});

test('long runs of numbers, of one word or of unspaced text are scored', async () => {
  for (const text of [
    '1 2 3 4, '.repeat(3000),
    'A'.repeat(500_000),
    '渡轮出发'.repeat(5000),
    '9'.repeat(300_000),
    `${' '.repeat(300_000)}word`,
  ])
    expect(await score(text, { context: [text] })).toMatchObject({ value: 1 });
});
