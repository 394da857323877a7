// The app under test: it sends each ticket to a team. Yours would ask a model here.
import { readFileSync } from 'node:fs';

function triage(ticket) {
  if (/invoice|charge|refund|card/i.test(ticket)) return 'billing';
  if (/password|sign in|locked|email address/i.test(ticket)) return 'accounts';
  return 'technical';
}

for (const line of readFileSync(process.argv[2], 'utf8').trim().split('\n')) {
  const row = JSON.parse(line);
  console.log(JSON.stringify({ ...row, output: triage(row.input) }));
}
