import { hash } from 'node:crypto';
import type { Counters, Fault } from './counters.js';

export interface FaultOptions {
  seed: number;
  /** The share of events, commits and publishes that suffer a fault, from 0 to 1. */
  rate: number;
}

/** Decides which operations go wrong. The same seed and order of operations give the same faults. */
export class Faults {
  private draws = 0;

  constructor(
    private readonly options: FaultOptions | undefined,
    private readonly counters: Counters,
  ) {}

  /** One of `kinds`, at the configured rate. The caller must inject what it is given, since it is counted. */
  pick<Kind extends Fault>(...kinds: Kind[]): Kind | undefined {
    if (!this.options || this.random() >= this.options.rate) return undefined;
    const kind = kinds[Math.floor(this.random() * kinds.length)];
    if (kind) this.counters.add(kind);
    return kind;
  }

  random(): number {
    return hash('sha256', `${this.options?.seed}/${this.draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  }
}
