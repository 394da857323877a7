const USAGE = ['reads', 'writes', 'deletes', 'messages', 'invocations'] as const;
const FAULTS = [
  'duplicatedEvents',
  'delayedEvents',
  'reorderedEvents',
  'lostEvents',
  'failedCommits',
  'halfAnsweredCommits',
  'failedPublishes',
] as const;
const NAMES = [...USAGE, ...FAULTS];

export type Fault = (typeof FAULTS)[number];

/** Billable operations and injected faults, in memory that both threads share. */
export class Counters {
  private readonly counts: Uint32Array;

  constructor(readonly memory = new SharedArrayBuffer(NAMES.length * Uint32Array.BYTES_PER_ELEMENT)) {
    this.counts = new Uint32Array(memory);
  }

  add(name: (typeof NAMES)[number], count = 1): void {
    Atomics.add(this.counts, NAMES.indexOf(name), count);
  }

  usage(): Record<string, number> {
    return this.read(USAGE);
  }

  faults(): Record<string, number> {
    return this.read(FAULTS);
  }

  private read(names: readonly (typeof NAMES)[number][]): Record<string, number> {
    return Object.fromEntries(names.map((name) => [name, Atomics.load(this.counts, NAMES.indexOf(name))]));
  }
}
