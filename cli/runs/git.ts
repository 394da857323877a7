import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { RunRequest } from '../../functions/src/runs/run.js';

/** The commit and branch of the working directory, as far as there are any. */
export async function gitPosition(): Promise<Pick<RunRequest, 'commit' | 'branch'>> {
  const { stdout } = await promisify(execFile)('git', ['rev-parse', 'HEAD', '--abbrev-ref', 'HEAD']).catch(
    () => ({ stdout: '' }),
  );
  const [commit, checkedOut] = stdout.split('\n');
  // CI checks out a commit, and names the branch only in its environment.
  const { GITHUB_HEAD_REF, GITHUB_REF_NAME, CI_COMMIT_REF_NAME } = process.env;
  const branch =
    checkedOut === 'HEAD' ? GITHUB_HEAD_REF || GITHUB_REF_NAME || CI_COMMIT_REF_NAME : checkedOut;
  return { commit: commit || undefined, branch: branch?.slice(0, 200) || undefined };
}
