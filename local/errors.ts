/** The runtime cannot start for a reason that the user can mend. */
export class StartError extends Error {
  override readonly name: string = 'StartError';
}
