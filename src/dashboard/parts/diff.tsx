import { Fragment, type JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count } from '../words.ts';
import { type DiffFile, diffFiles } from './diff-files.ts';
import { Icon } from './icon.tsx';
import { Problem } from './panel.tsx';

const LINES_AT_ONCE = 500;
const FILES_OPEN = 12;
const SIGNS = { added: '+', removed: '−', same: '', note: '' };

function File({ file: { path, lines }, first }: { file: DiffFile; first: boolean }): JSX.Element {
  const [open, setOpen] = useState(first);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const total = (kind: string): number => lines.filter((line) => line.kind === kind).length;
  return (
    <details class="diff-file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="code grow">{path}</span>
        <span class="tinted good">+{total('added')}</span>
        <span class="tinted bad">−{total('removed')}</span>
      </summary>
      {open &&
        lines.slice(0, shown).map(({ kind, text, before, after }, index) => (
          <div key={index} class={`diff-line ${kind}`}>
            <span>{before}</span>
            <span>{after}</span>
            <span>{SIGNS[kind]}</span>
            <span>{text}</span>
          </div>
        ))}
      {open && lines.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + 4 * LINES_AT_ONCE)}>
          {count(lines.length - shown, 'more line')}
        </button>
      )}
    </details>
  );
}

export function Diff({ diff }: { diff: string }): JSX.Element {
  const files = useMemo(() => diffFiles(diff), [diff]);
  const isCut = diff.length > 500_000 && diff.endsWith('…');
  return (
    <section class="diff" aria-label="Diff">
      <Problem text={isCut ? 'This is only the first 2 MB of the diff. See all of it with git show.' : null} />
      {files.map((file, index) => (
        <Fragment key={`${index} ${file.path}`}>
          {file.commit && (
            <p class="diff-commit">
              <code>{file.commit.split(' ')[0]}</code> {file.commit.replace(/^\S+/, '')}
            </p>
          )}
          <File file={file} first={index < FILES_OPEN} />
        </Fragment>
      ))}
    </section>
  );
}
