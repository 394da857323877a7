import type { Auth } from 'firebase-admin/auth';

const APP_NAME = 'tracegrade';

/** An app of our own, so that whatever the user's code has initialised is left alone. */
export async function openAuth(projectId?: string): Promise<Auth> {
  const [{ getApps, initializeApp }, { getAuth }] = await Promise.all([
    import('firebase-admin/app'),
    import('firebase-admin/auth'),
  ]);
  const app = getApps().find(({ name }) => name === APP_NAME);
  return getAuth(app ?? initializeApp({ projectId: projectId ?? process.env.GCLOUD_PROJECT }, APP_NAME));
}
