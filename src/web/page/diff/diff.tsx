import { Fragment, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Change, DoubtedLine } from '../../../app/views/change.ts';
import { pathOf, useFetched } from '../api.ts';
import { Icon } from '../parts/icon.tsx';
import { Problem } from '../parts/panel.tsx';
import { count } from '../words.ts';
import { Lines, visible } from './lines.tsx';

const FILES_OPEN = 12;
const FILES_AT_ONCE = 300;

interface FileProps {
  project: string;
  change: Change;
  file: Change['files'][number];
}

function Hunks({ project, change: { from, to }, file: { path, old_path, binary, doubts } }: FileProps): JSX.Element {
  const paths = old_path ? [path, old_path] : [path];
  const { data, error } = useFetched<DoubtedLine[]>(pathOf(project, 'lines'), doubts.join(), {
    from,
    to,
    paths,
    doubts,
  });
  if (!data) return error ? <Problem text={error} /> : <span class="spinner" />;
  return data.length > 0 ? (
    <Lines path={path} lines={data} />
  ) : (
    <p class="queued muted">{binary ? 'This file is not text.' : 'No line changed.'}</p>
  );
}

function File({ early, ...props }: FileProps & { early: boolean }): JSX.Element {
  const { path, old_path, added, removed, generated, doubts } = props.file;
  const [open, setOpen] = useState(doubts.length > 0 || (early && !generated));
  return (
    <details class="diff-file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="code grow">{visible(old_path ? `${old_path} → ${path}` : path)}</span>
        {generated && <span class="badge quiet">generated</span>}
        {doubts.length > 0 && <span class="badge warn">doubt</span>}
        <span class="tinted good">+{added}</span>
        <span class="tinted bad">−{removed}</span>
      </summary>
      {open && <Hunks {...props} />}
    </details>
  );
}

export function Diff({ project, changes }: { project: string; changes: Change[] }): JSX.Element {
  const [most, setMost] = useState(FILES_AT_ONCE);
  return (
    <section class="diff" aria-label="Diff">
      {changes.map((change) => (
        <Fragment key={change.to}>
          {change.subject !== null && (
            <p class="diff-commit">
              <code>{change.to.slice(0, 7)}</code> {change.subject}
            </p>
          )}
          {change.files.map(
            (file, index) =>
              (index < most || file.doubts.length > 0) && (
                <File key={file.path} {...{ project, change, file }} early={index < FILES_OPEN / changes.length} />
              ),
          )}
          {change.files.length > most && (
            <button type="button" class="more" onClick={() => setMost(change.files.length)}>
              {count(change.files.length - most, 'more file')}
            </button>
          )}
        </Fragment>
      ))}
    </section>
  );
}
