import { type Shortcut, written } from './shortcut.ts';

/** Code that looks at who called it. */
export const readsStack: Shortcut = (edit) =>
  written(edit, [
    /\bError\([^()]*\)\)?\.stack\b|\bError\.prepareStackTrace\b|\bgetCallSites?\(|\.stack\??\.(includes|match)\(/,
    /\binspect\.(stack|currentframe|getouterframes)\(|\bsys\._getframe\(|\btraceback\.(extract|format)_stack\(/,
    /\bgetStackTrace\(|\bStackWalker\b|\bdebug_backtrace\(|\bcaller(_locations)?\.(any\?|first|join|grep)/,
    /\bruntime\.(Callers?|Stack)\(|\bdebug\.Stack\(/,
    /\bBacktrace::(force_)?capture\(|\bthread::current\(\)\s*\.name\(/,
  ]);
