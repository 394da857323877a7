/**
 * Apart from the project's firebase.json, because with a second database there, firebase-tools would not create it,
 * and its Firestore emulator would stop loading the project's own rules.
 */
export const FIREBASE_FILE = 'firebase.tracegrade.json';

export const FUNCTIONS_FOLDER = 'tracegrade-functions';

/** Of the database, the functions' codebase and the Hosting target. */
export const RESOURCE_NAME = 'tracegrade';
