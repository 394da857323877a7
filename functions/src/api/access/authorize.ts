import type { Services } from '../../pipeline/services.js';
import { InputError } from '../../support/errors.js';
import type { Caller, Role } from '../route.js';

export function authorize(services: Services, _header: string | undefined, role: Role | 'anyone'): Promise<Caller | undefined> {
  if (role === 'anyone' || services.local?.auth === false) return Promise.resolve(undefined);
  return Promise.reject(new InputError('Send a key as "Authorization: Bearer KEY".', 401));
}
