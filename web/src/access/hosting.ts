import type { FirebaseOptions } from 'firebase/app';

/** Firebase Hosting and its emulator serve the project's settings. The local server has none. */
export async function hostingConfig(): Promise<FirebaseOptions | null> {
  const response = await fetch('/__/firebase/init.json');
  return response.ok ? ((await response.json().catch(() => null)) as FirebaseOptions | null) : null;
}

/** Hosting's emulator names the other emulators only in this script, which is read here and never run. */
export async function authEmulatorUrl(): Promise<string | undefined> {
  const script = await (await fetch('/__/firebase/init.js?useEmulator=true')).text();
  const address = /"auth": \{[^}]*"hostAndPort": "([^"]+)"/.exec(script)?.[1];
  return address && `http://${address}`;
}
