export type Queue = <T>(work: () => Promise<T>) => Promise<T>;

/** Serves a runner's workers one at a time, in the order in which they ask. `first` runs ahead of each. */
export function newQueue(first: () => Promise<void>): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(first).then(work);
    last = result.catch(() => {});
    return result;
  };
}
