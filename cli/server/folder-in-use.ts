import { StartError } from '../../local/errors.js';

export function isFolderInUse(error: unknown): boolean {
  return error instanceof StartError && error.message.includes('is in use by process');
}
