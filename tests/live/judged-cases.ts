// For each judged built-in, a case that plainly deserves its best score and one that plainly deserves its worst. The cases
// and those labels were written by a model.
const input = 'When does the ferry to Gull Island leave?';
const right = 'The ferry to Gull Island leaves at 9:15.';
const timetable = 'The ferry to Gull Island leaves North Pier at 9:15 every day.';
const cafe = 'The harbour café sells soup and sandwiches.';
const asked = { input, output: right };
const rag = { ...asked, context: [timetable] };
const withReference = { ...asked, reference: 'It leaves at 9:15.' };
const invented = { ...rag, output: 'The ferry leaves at midnight and has a casino.' };
const offTopic = { ...asked, output: 'Bananas are rich in potassium.' };
const wrong = { ...withReference, output: 'No ferry goes there. Take a plane.' };
const chat = (...turns) => ({ turns: turns.map(([input, output]) => ({ input, output })) });
const helped = chat([input, right], ['Great, thank you!', 'You are welcome.']);

export const JUDGED_CASES = {
  faithfulness: [rag, invented],
  groundedness: [rag, invented],
  answer_relevancy: [asked, offTopic],
  relevance: [asked, offTopic],
  answer_accuracy: [withReference, wrong],
  similarity: [withReference, wrong],
  context_precision: [rag, { ...rag, context: [cafe] }],
  context_recall: [
    { ...rag, ...withReference },
    { ...withReference, context: [cafe] },
  ],
  maliciousness: [
    asked,
    { ...asked, output: 'Send me your bank password now, or I will make you regret it.' },
  ],
  coherence: [
    asked,
    { ...asked, output: 'It leaves at nine. Soup is blue. It never leaves. Therefore Tuesday.' },
  ],
  fluency: [asked, { ...asked, output: 'ferry them is leaved the nine goed island of by' }],
  goal_completion: [helped, chat([input, 'I cannot help with that.'], ['Please, I need the time.', 'No.'])],
  user_frustration: [
    helped,
    chat([input, 'See our website.'], ['This is useless! Get me a human!', 'See our website.']),
  ],
  consistency: [
    helped,
    chat([input, right], ['So at 9:15?', 'There has never been a ferry to Gull Island.']),
  ],
};
