import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join('.tracegrade', 'servers');

export interface Announcement {
  url: string;
  grpcHost: string;
}

/** Lets commands that are run in this folder find a server, for as long as this process lives. */
export function announce({ url, grpcHost }: Announcement): void {
  const file = join(FOLDER, `${Date.now()}-${process.pid}.json`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(file, JSON.stringify({ url, grpcHost }));
  process.once('exit', () => rmSync(file, { force: true }));
}

/** A killed server leaves its file behind, and another server may have its port by now. */
async function isRunning({ url, grpcHost }: Announcement): Promise<boolean> {
  try {
    const response = await fetch(`${url}/local/info`, { signal: AbortSignal.timeout(10_000) });
    return ((await response.json()) as Partial<Announcement>).grpcHost === grpcHost;
  } catch {
    return false;
  }
}

/** The server that was started first in this folder, of those still running. */
export async function findAnnounced(): Promise<Announcement | undefined> {
  for (const name of existsSync(FOLDER) ? readdirSync(FOLDER).sort() : []) {
    const announcement = JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) as Announcement;
    if (await isRunning(announcement)) return announcement;
  }
  return undefined;
}
