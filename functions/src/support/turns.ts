export type InTurn = <T>(keys: string[], work: () => Promise<T>) => Promise<T>;

/** Makes work wait for all earlier work that shares a key with it. Other work runs alongside. */
export function takeTurns(): InTurn {
  const latest = new Map<string, Promise<unknown>>();
  return (keys, work) => {
    const earlier = new Set(keys.flatMap((key) => latest.get(key) ?? []));
    const result = Promise.allSettled(earlier)
      .then(work)
      .finally(() => {
        for (const key of keys) if (latest.get(key) === result) latest.delete(key);
      });
    for (const key of keys) latest.set(key, result);
    return result;
  };
}
