import type { GoogleAuth } from 'google-auth-library';
import type { VertexConfig } from './requirements.js';

const clients = new WeakMap<VertexConfig, GoogleAuth>();

/**
 * Where a location's resources are, and the client that signs requests for them. The credentials are Google's application
 * default ones, which in a deployed function are its service account's.
 */
export async function vertexAccess(
  config: VertexConfig,
  location: string,
): Promise<{ url: string; project: string; auth: GoogleAuth }> {
  const { GoogleAuth } = await import('google-auth-library');
  const scopes = 'https://www.googleapis.com/auth/cloud-platform';
  const auth = clients.get(config) ?? new GoogleAuth({ scopes, projectId: config.project });
  clients.set(config, auth);
  const project = config.project ?? (await auth.getProjectId());
  const base = config.baseUrl ?? `https://${hostOf(location)}/v1beta1`;
  return { url: `${base}/projects/${project}/locations/${location}`, project, auth };
}

function hostOf(location: string): string {
  if (location === 'global') return 'aiplatform.googleapis.com';
  return location === 'eu' || location === 'us'
    ? `aiplatform.${location}.rep.googleapis.com`
    : `${location}-aiplatform.googleapis.com`;
}
