import type { Config } from '../config/config.js';
import { DEPLOYED_PACE, LOCAL_PACE, type Pace } from '../monitors/pace.js';
import { type Database, openDatabase } from '../store/database.js';
import { openQueue, type Queue } from './queue.js';

/** What the local runtime tells the functions. Deployed, there is none of it. */
export interface LocalSettings {
  /** Whether callers need a key. */
  auth: boolean;
  /** With `auth`, an admin key that lasts as long as the process, for the server's own calls. */
  ownKey?: string;
  /** Where the app that `start` launched answers Genkit's reflection protocol. */
  appUrl?: string;
  /** The data is the demo's, not the user's. */
  demo?: boolean;
}

/** Everything that the pipeline and the API reach the outside through. */
export interface Services {
  config: Config;
  local?: LocalSettings;
  pace: Pace;
  db: Database;
  queue: Queue;
}

export function createServices(config: Config, local?: LocalSettings): Services {
  const projectId = process.env.GCLOUD_PROJECT;
  return {
    config,
    local,
    pace: local ? LOCAL_PACE : DEPLOYED_PACE,
    db: openDatabase(config.deployment.databaseId, projectId),
    queue: openQueue(config.deployment, projectId),
  };
}
