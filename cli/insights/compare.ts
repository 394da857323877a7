import { createCatalogue } from '../../functions/src/metrics/catalogue.js';
import type { Results } from '../../functions/src/runs/results-file.js';
import { compareRuns } from '../../functions/src/stats/compare.js';
import { toMarkdown } from '../../functions/src/stats/markdown.js';
import { withoutAlias } from '../../functions/src/stats/metric-names.js';
import { writeOutputFile } from '../files/write.js';
import { connected, type ServerOptions } from '../options.js';
import { note, printJson } from '../output/print.js';
import { isFileName, loadResultsFile, loadRun } from '../runs/load.js';
import { printComparison } from './print-comparison.js';

export interface CompareOptions extends ServerOptions {
  rows: number;
  markdown?: string;
  json?: boolean;
}

export async function compare(baseline: string, candidate: string, options: CompareOptions): Promise<void> {
  const { before, after, link } = await loadBoth(baseline, candidate, options);
  const comparison = compareRuns(withDirections(before, after), withDirections(after, before));
  if (options.json) printJson(comparison);
  else printComparison(comparison, options.rows);
  if (options.markdown) {
    await writeOutputFile(
      options.markdown,
      toMarkdown({ title: `${candidate} against ${baseline}`, comparison }),
    );
  }
  if (link) note(`\nSide by side: ${link}`);
}

async function loadBoth(
  baseline: string,
  candidate: string,
  options: ServerOptions,
): Promise<{ before: Results; after: Results; link?: string }> {
  if (isFileName(baseline) && isFileName(candidate)) {
    return { before: await loadResultsFile(baseline), after: await loadResultsFile(candidate) };
  }
  return connected(options, async ({ client, url, kind }) => {
    const [before, after] = [await loadRun(client, baseline), await loadRun(client, candidate)];
    const linkable = kind !== 'temporary' && before.id && after.id;
    return {
      before,
      after,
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
