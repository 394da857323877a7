import { plain } from './print.js';

export interface Progress {
  update(done: number, total?: number): void;
  end(): void;
}

const BAR_WIDTH = 24;

/** A bar on a terminal; elsewhere, as in a CI log, a line every few seconds. */
export function startProgress(label: string, firstTotal?: number): Progress {
  const { stderr } = process;
  let shownAt = Date.now();
  return {
    update(done, total = firstTotal) {
      if (Date.now() - shownAt < (stderr.isTTY ? 80 : 5000)) return;
      shownAt = Date.now();
      const count = total === undefined ? `${done}` : `${done}/${total}`;
      const bar = total ? `${'█'.repeat(Math.min(1, done / total) * BAR_WIDTH).padEnd(BAR_WIDTH, '░')} ` : '';
      stderr.write(stderr.isTTY ? `\r\x1b[K${plain(label)} ${bar}${count}` : `${plain(label)} ${count}\n`);
    },
    end() {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}
