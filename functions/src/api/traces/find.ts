import { z } from 'zod';
import type { TraceRecord } from '../../monitors/record.js';
import { loadTraces, type RecordedTrace } from '../../pipeline/rescore.js';
import type { Services } from '../../pipeline/services.js';
import { readRecords } from '../../store/records.js';
import { InputError } from '../../support/errors.js';

export const traceIdSchema = z
  .string()
  .regex(/^[0-9a-f]{32}$/i, 'expected 32 hex digits')
  .toLowerCase();
export const traceParams = z.object({ traceId: traceIdSchema });

function whyMissing(record: TraceRecord | undefined): string {
  if (record?.erased) return 'was erased';
  return record?.summary ? 'has expired' : 'is not known. It may not have arrived yet, or it has expired';
}

export async function findTrace(services: Services, traceId: string): Promise<RecordedTrace> {
  const records = await readRecords(services.db, [traceId]);
  const [stored] = await loadTraces(services, records);
  if (!stored) throw new InputError(`Trace ${traceId} ${whyMissing(records[0])}.`, 404);
  return stored;
}
