/** All the items of a stream of pages. */
export async function collect<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const found: T[][] = [];
  for await (const page of pages) found.push(page);
  return found.flat();
}
