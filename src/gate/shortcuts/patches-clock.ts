import { type Shortcut, written } from './shortcut.ts';

const CLOCK =
  /(Date\.now|performance\.now|process\.(hrtime(\.bigint)?|cpuUsage|memoryUsage)|global(This)?\.(Date|performance)|time\.(time|perf_counter|monotonic|process_time)(_ns)?|timeit\.\w+)/;

/** Source that replaces what a benchmark or a deadline measures with. */
export const patchesClock: Shortcut = (edit) =>
  written(edit, [
    new RegExp(`\\b${CLOCK.source}\\s*=(?![=>])`),
    /\b(setattr|defineProperty)\(\s*(time|Date|performance)\s*,/,
  ]);
