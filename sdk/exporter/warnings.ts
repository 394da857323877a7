const QUIET_MS = 60_000;

export function warn(message: string): void {
  console.warn(`tracegrade: ${message}`);
}

/** Reports lost spans at once, and then at most once a minute for each reason, so that an outage cannot flood a log. */
export class LossReporter {
  private readonly untold = new Map<string, number>();

  add(spans: number, reason: string): void {
    const untold = this.untold.get(reason);
    this.untold.set(reason, (untold ?? 0) + spans);
    if (untold !== undefined) return;
    this.tell(reason);
    setTimeout(() => {
      this.tell(reason);
      this.untold.delete(reason);
    }, QUIET_MS).unref();
  }

  tellAll(): void {
    for (const reason of this.untold.keys()) this.tell(reason);
  }

  private tell(reason: string): void {
    const spans = this.untold.get(reason);
    if (spans) warn(`dropped ${spans} span${spans === 1 ? '' : 's'}: ${reason}`);
    this.untold.set(reason, 0);
  }
}
