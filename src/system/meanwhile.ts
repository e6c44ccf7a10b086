/** Does some work of this process's own while a program that was just asked for runs. Both are over when it returns or throws. */
export async function meanwhile<A, B>(running: Promise<A>, work: () => B): Promise<[A, B]> {
  const worked = new Promise(setImmediate).then(work);
  await Promise.allSettled([running, worked]);
  return Promise.all([running, worked]);
}
