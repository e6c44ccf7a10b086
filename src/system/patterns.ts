import picomatch from 'picomatch';

/** A pattern is a /regex/, a glob, or a plain path, which covers all below it. */
function anyOf(patterns: string[]): (path: string) => boolean {
  const tests = patterns.map((pattern): ((path: string) => boolean) => {
    const [, source, flags] = /^\/(.+)\/([imsu]*)$/.exec(pattern) ?? [];
    if (source) return (path) => new RegExp(source, flags).test(path);
    const glob = pattern.replace(/^\.?\//, '').replace(/\/$/, '');
    if (glob === '.' || glob === '') return () => true;
    const matches = picomatch([glob, `${glob}/**`], { dot: true });
    return (path) => path === glob || path.startsWith(`${glob}/`) || matches(path);
  });
  return (path) => tests.some((test) => test(path));
}

/** Matches paths from the root. A pattern that starts with `!` takes paths out again. */
export function pathMatcher(patterns: string[]): (path: string) => boolean {
  const negated = patterns.filter((pattern) => /^!(?!\()/.test(pattern));
  const plain = patterns.filter((pattern) => !negated.includes(pattern));
  const isIn = anyOf(plain.length === 0 && negated.length > 0 ? ['.'] : plain);
  const isOut = anyOf(negated.map((pattern) => pattern.slice(1)));
  return (path) => isIn(path) && !isOut(path);
}
