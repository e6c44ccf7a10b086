interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  path: string;
  /** The commit that this file is the first of. */
  commit?: string | undefined;
  lines: DiffLine[];
}

/** Characters that hide text or turn it around, and so could make a change look like another. */
const UNSEEN = /[^\P{Cc}\t]|[\u200b\u202a-\u202e\u2066-\u2069]/gu;

function visible(text: string): string {
  const name = (sign: string): string => `<U+${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  return text.replace(/\r$/, '').replace(UNSEEN, name);
}

/** Reads what `git show` or `git diff` printed, also where it was cut short. */
export function diffFiles(diff: string): DiffFile[] {
  const files: DiffFile[] = [];
  let commit: string | undefined;
  let at: { before: number; after: number } | undefined;
  for (const line of diff.split('\n').filter(Boolean).map(visible)) {
    const lines = files.at(-1)?.lines ?? [];
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (line.startsWith('commit ')) commit = line.slice('commit '.length);
    else if (line.startsWith('diff --git ')) {
      files.push({ path: / "?b\/(.*?)"?$/.exec(line)?.[1] ?? line.slice('diff --git '.length), commit, lines: [] });
      commit = at = undefined;
    } else if (hunk) {
      at = { before: Number(hunk[1]), after: Number(hunk[2]) };
      lines.push({ kind: 'note', text: line });
    } else if (at && line[0] === '+') lines.push({ kind: 'added', text, after: at.after++ });
    else if (at && line[0] === '-') lines.push({ kind: 'removed', text, before: at.before++ });
    else if (at && line[0] === ' ') lines.push({ kind: 'same', text, before: at.before++, after: at.after++ });
    else if (!/^(index|---|\+\+\+) /.test(line)) lines.push({ kind: 'note', text: line });
  }
  return files;
}
