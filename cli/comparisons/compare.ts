import { toMarkdown } from '../../functions/src/core/comparisons/ci-reports.js';
import { compareRuns } from '../../functions/src/core/comparisons/compare.js';
import type { Pairwise } from '../../functions/src/core/comparisons/pairwise/judge.js';
import { createCatalogue } from '../../functions/src/core/metrics/catalogue.js';
import type { Results } from '../../functions/src/core/runs/results-file.js';
import { withoutAlias } from '../../functions/src/core/scores/keys.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import { writeOutputFile } from '../files/write.js';
import { note, printJson } from '../output/print.js';
import { isFileName, loadResultsFile, loadRun } from '../results.js';
import { connected, type ServerOptions } from '../server/options.js';
import { askPairwise, type PairwiseOptions, printPairwise } from './pairwise.js';
import { printComparison } from './print.js';

export interface CompareOptions extends ServerOptions, PairwiseOptions {
  rows: number;
  markdown?: string;
  json?: boolean;
}

export async function compare(baseline: string, candidate: string, options: CompareOptions): Promise<void> {
  if (options.pairs !== undefined && options.pairwise === undefined)
    throw new InputError('--pairs needs --pairwise.');
  const { before, after, link, pairwise } = await loadBoth(baseline, candidate, options);
  const comparison = compareRuns(withDirections(before, after), withDirections(after, before));
  if (options.json) printJson({ ...comparison, pairwise });
  else printComparison(comparison, options.rows);
  if (pairwise && !options.json) printPairwise(pairwise, options.rows);
  if (options.markdown) {
    await writeOutputFile(
      options.markdown,
      toMarkdown({ title: `${candidate} against ${baseline}`, comparison }) +
        (pairwise ? `\n${pairwise.summary}\n` : ''),
    );
  }
  if (link) note(`\nSide by side: ${link}`);
}

async function loadBoth(
  baseline: string,
  candidate: string,
  options: CompareOptions,
): Promise<{ before: Results; after: Results; link?: string; pairwise?: Pairwise }> {
  if (options.pairwise === undefined && isFileName(baseline) && isFileName(candidate)) {
    return { before: await loadResultsFile(baseline), after: await loadResultsFile(candidate) };
  }
  return connected(options, async ({ client, url, kind }) => {
    const [before, after] = [await loadRun(client, baseline), await loadRun(client, candidate)];
    const linkable = kind !== 'temporary' && before.id && after.id;
    return {
      before,
      after,
      pairwise:
        options.pairwise === undefined
          ? undefined
          : await askPairwise(client, before.rows, after.rows, options),
      link: linkable ? `${url}/compare?baseline=${before.id}&candidate=${after.id}` : undefined,
    };
  });
}

/** Genkit's own files do not say that less maliciousness is better. The other run may, or else the built-ins do. */
function withDirections(results: Results, other: Results): Results {
  const declared = [
    ...other.metricVersions.filter(({ version }) => version !== 'unknown'),
    ...createCatalogue([])
      .list()
      .map(({ name, direction }) => ({ metric: name, direction })),
  ];
  const metricVersions = results.metricVersions.map((each) => {
    const known = declared.find(({ metric }) => withoutAlias(metric) === withoutAlias(each.metric));
    return each.version === 'unknown' && known ? { ...each, direction: known.direction } : each;
  });
  return { ...results, metricVersions };
}
