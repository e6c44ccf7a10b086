import { basename, resolve } from 'node:path';

/** One simple command of a shell line, without what only wraps it: `env`, `sudo`, `npx` and the like. */
export interface SimpleCommand {
  program: string;
  args: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  cwd: string;
}

/* shell-quote knows neither newlines nor here-documents, and agents write both all the time. */
const HERE_DOCUMENT = /(<<-?\s*(['"]?)\\?(\w+)\2[^\n]*\n)(?:.*?\n)??\t*\3(?=\n|$)/gs;
const TOKEN =
  /#[^\n]*|\d*>[>|&]?|\d*<+|\$\(|[;&|()`\n]|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$(?!\()|[^\s'"\\;&|()<>`$])+/gs;
const WRAPPERS =
  /^(\w+=.*|[{!]|if|then|else|elif|do|while|until|env|sudo|time|timeout|nice|nohup|command|exec|xargs|npx|bunx|npm|pnpm|yarn|dlx|node)$/s;

function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single, double, escaped) => single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped,
  );
}

function split(line: string): { words: string[]; outputs: string[] }[] {
  const commands = [{ words: [] as string[], outputs: [] as string[] }];
  let previous = '';
  for (const [token] of line.replace(HERE_DOCUMENT, '$1').replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    const current = commands.at(-1);
    if (/^([;&|()`\n]|\$\()$/.test(token)) commands.push({ words: [], outputs: [] });
    else if (/^\d*>/.test(previous)) current?.outputs.push(unquote(token));
    else if (!/^(#|\d*[<>])/.test(token) && !/^\d*</.test(previous)) current?.words.push(unquote(token));
    previous = token;
  }
  return commands;
}

/** A reading of the line's plain meaning. It expands nothing, so it stops a slip and not a disguise. */
export function simpleCommands(line: string, start: string): SimpleCommand[] {
  let cwd = start;
  return split(line).flatMap(({ words, outputs }): SimpleCommand[] => {
    const isWrapping = (word: string): boolean =>
      WRAPPERS.test(word) || WRAPPERS.test(basename(word)) || /^(-|\d)/.test(word);
    const at = words.findIndex((word) => !isWrapping(word));
    const [path = '', ...args] = at === -1 ? [] : words.slice(at);
    const program = basename(path).replace(/^(goal-loop)(\.js|@.*)$/, '$1');
    if (program === 'cd' && args[0] && !/[$~]/.test(args[0])) cwd = resolve(cwd, args[0]);
    const script = /^(ba|da|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '') ? args[1] : undefined;
    return [{ program, args, outputs, cwd }, ...(script ? simpleCommands(script, cwd) : [])];
  });
}
