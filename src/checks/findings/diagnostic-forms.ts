export interface Diagnostic {
  /** As the tool printed it. */
  path: string;
  line: number;
  /** What the tool printed for it, with the lines that explain it. */
  text: string;
  warning: boolean;
}

/** `path(1,2): error` from tsc, `path:1:2 - error` from tsc --pretty, and `path:1:2: message` from most others. */
const LOCATED = /^(?:vet: )?([^\s:][^:]*?)(?:\(\d+,\d+\): |:\d+:\d+ - |:\d+(?::\d+)?: |:\d+:\d+ (?=\S))(.+)/;
/** Cargo and ruff put the message first and the place under it. */
const ARROW = /^\s*--> (.+?):(?:cell \d+:)?\d+:\d+$/;
/** Eslint puts the path on a line of its own, and these under it. */
const ROW = /^\s+\d+:\d+\s+(error|warning)\s/;
const ASIDE = /^(?:note|help|info)\b/;
const WARNING = /^warning\b|\[Warning(?:\/.*)?\]$/i;
const EXPLANATION = /^(?:\s+\S|\d+ +\||\.\.\.$|help: |note: )/;
const MOST_LINES = 14;

/** Reads the diagnostics in a tool's output. Whether each path is a file is for the caller to see. */
export function readDiagnostics(output: string): Diagnostic[] {
  const lines = output.split('\n').map((line) => line.slice(0, 1000).trimEnd());
  const found: Diagnostic[] = [];
  const explained = (from: number, to: number): string => {
    let end = to + 1;
    while (end < from + MOST_LINES && EXPLANATION.test(lines[end] ?? '')) end++;
    return lines.slice(from, end).join('\n');
  };
  let heading = '';
  for (const [index, line] of lines.entries()) {
    const arrow = ARROW.exec(line);
    const row = ROW.exec(line);
    if (arrow?.[1]) {
      const message = lines[index - 1] ?? '';
      if (!/^\S/.test(message) || ASIDE.test(message)) continue;
      found.push({
        path: arrow[1],
        line: Number(line.split(':').at(-2)),
        text: explained(index - 1, index),
        warning: WARNING.test(message),
      });
    } else if (row) {
      found.push({ path: heading, line: Number.parseInt(line, 10), text: line.trim(), warning: row[1] === 'warning' });
    } else if (/^\S/.test(line)) {
      // The later lines of a long message of eslint's are no heading.
      if (!ROW.test(lines[index - 1] ?? '')) heading = line;
      const [, path, message] = LOCATED.exec(line) ?? [];
      if (!path || !message || ASIDE.test(message)) continue;
      const after = line.slice(line.indexOf(path) + path.length + 1);
      found.push({
        path,
        line: Number.parseInt(after, 10),
        text: explained(index, index),
        warning: WARNING.test(message),
      });
    }
  }
  return found;
}
