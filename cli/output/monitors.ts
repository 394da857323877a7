import type { CaseView } from '../../functions/src/core/monitors/preview.js';
import { scoreKey } from '../../functions/src/core/scores/keys.js';
import type { Score } from '../../functions/src/core/scores/score.js';
import { formatScore } from './format.js';
import { print } from './print.js';

function printScore(score: Score): void {
  const style = score.state === 'errored' || score.passed === false ? 'red' : undefined;
  print(`    ${scoreKey(score)}: ${formatScore(score)}${score.reason ? ` (${score.reason})` : ''}`, style);
}

/** For each monitor, its scores or why it has none. */
export function printMonitors({
  monitors,
  unmonitored,
  scores,
  outdated,
}: Pick<CaseView, 'monitors' | 'unmonitored' | 'scores' | 'outdated'>): void {
  if (monitors.length === 0) print('  The config has no monitors, so nothing is scored.');
  else if (unmonitored) print(`  ${unmonitored}`);
  const unexplained = new Set(scores);
  const sorted = monitors.toSorted((a, b) => Number(b.relevant) - Number(a.relevant));
  for (const { name, metrics, outcome, reason, relevant } of sorted) {
    print(`  Monitor "${name}": ${reason}`, relevant ? undefined : 'dim');
    if (outcome === 'ignored' || outcome === 'unsampled') continue;
    for (const metric of metrics) {
      const own = scores.filter((score) => score.metric === metric);
      own.forEach(printScore);
      own.forEach((score) => unexplained.delete(score));
      if (!outdated.includes(metric)) continue;
      const why = own.length > 0 ? 'The metric or the case has changed since.' : 'It has no score yet.';
      print(
        `    ${metric}: ${why} If the trace is older than the config, run \`tracegrade backfill\`.`,
        'yellow',
      );
    }
  }
  if (unexplained.size > 0) print('  From monitors of an earlier config:');
  unexplained.forEach(printScore);
}

export function printCaseHeading({ flow, outermost, error }: CaseView): void {
  print(
    `\nFlow ${flow}${outermost ? '' : ', inside another'}${error === undefined ? '' : `, failed: ${error}`}`,
    'bold',
  );
}
