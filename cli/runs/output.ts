import { exportResults, type ExportFormat } from '../../functions/src/runs/export.js';
import type { Results } from '../../functions/src/runs/results-file.js';
import { writeOutputFile } from '../files/write.js';
import { note } from '../output/print.js';
import type { OutputOptions } from './options.js';

export function formatOf({ output = '', outputFormat }: OutputOptions): ExportFormat {
  return outputFormat ?? (/\.csv$/i.test(output) ? 'csv' : 'json');
}

export async function writeResults(output: string, results: Results, options: OutputOptions): Promise<void> {
  await writeOutputFile(output, exportResults(results, formatOf(options)));
  note(`Wrote ${output}.`);
}
