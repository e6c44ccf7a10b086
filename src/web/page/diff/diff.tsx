import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Change } from '../../../app/views/diff/change.ts';
import type { ShownLine } from '../../../app/views/diff/lines.ts';
import { pathOf, useFetched } from '../api.ts';
import { Icon } from '../parts/icon.tsx';
import { Problem } from '../parts/panel.tsx';
import { count } from '../words.ts';
import type { LinePlace } from './comment.tsx';
import { CommentDialog } from './comment.tsx';
import { Lines, visible } from './lines.tsx';

const FILES_OPEN = 12;
const FILES_AT_ONCE = 300;

interface DiffProps {
  project: string;
  /** Its lines are the branch's, and can be commented on. */
  onBranch?: boolean;
  /** The path of the file that was last chosen in a tree. It is opened and brought into view. */
  chosen?: { path: string } | undefined;
}

interface FileProps extends DiffProps {
  change: Change;
  file: Change['files'][number];
}

function Hunks({ project, onBranch, change: { from, to }, file }: FileProps): JSX.Element {
  const { path, old_path, binary, doubts, feedback, cards } = file;
  const [place, setPlace] = useState<LinePlace | undefined>(undefined);
  const wanted = {
    from,
    to,
    paths: old_path ? [path, old_path] : [path],
    doubts,
    feedback,
    with_cards: cards !== undefined,
  };
  const { data, error } = useFetched<ShownLine[]>(pathOf(project, 'lines'), JSON.stringify(wanted), wanted);
  if (!data) return error ? <Problem text={error} /> : <span class="spinner" />;
  const first = data.find(({ kind }) => kind === 'added') ?? data.find(({ kind }) => kind !== 'note');
  if (data.length === 0) return <p class="queued muted">{binary ? 'This file is not text.' : 'No line changed.'}</p>;
  const comment = ({ before = 1, after }: ShownLine): void =>
    setPlace(after ? { commit: to, path, line: after } : { commit: from, path: old_path ?? path, line: before });
  return (
    <>
      <Lines project={project} path={path} lines={data} onComment={onBranch ? comment : undefined} />
      {onBranch && first && (
        <button type="button" class="more" onClick={() => comment(first)}>
          Comment on a line…
        </button>
      )}
      {place && <CommentDialog project={project} place={place} onClose={() => setPlace(undefined)} />}
    </>
  );
}

export const isContested = ({ doubts, feedback }: FileProps['file']): boolean => doubts.length + feedback.length > 0;

function File({ early, ...props }: FileProps & { early: boolean }): JSX.Element {
  const { chosen, file } = props;
  const { path, old_path, status, added, removed, generated, doubts } = file;
  const [open, setOpen] = useState(isContested(file) || (early && !generated));
  const summary = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (chosen?.path !== path) return;
    setOpen(true);
    summary.current?.focus({ preventScroll: true });
    summary.current?.scrollIntoView();
  }, [chosen]);
  return (
    <details class="diff-file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary ref={summary}>
        <Icon name="chevron" />
        <span class="code grow">{visible(old_path ? `${old_path} → ${path}` : path)}</span>
        {status !== 'modified' && <span class="badge quiet">{status}</span>}
        {generated && <span class="badge quiet">generated</span>}
        {doubts.length > 0 && <span class="badge warn">doubt</span>}
        <span class="tinted good">+{added}</span>
        <span class="tinted bad">−{removed}</span>
      </summary>
      {open && <Hunks {...props} />}
    </details>
  );
}

export function Diff({ changes, ...props }: DiffProps & { changes: Change[] }): JSX.Element {
  const [most, setMost] = useState(FILES_AT_ONCE);
  return (
    <section class="diff" aria-label="Diff">
      {changes.map((change, place) => (
        <Fragment key={place}>
          {change.subject !== null && (
            <p class="diff-commit">
              <code>{change.to.slice(0, 7)}</code> {change.subject}
            </p>
          )}
          {change.files.map(
            (file, index) =>
              (index < most || isContested(file) || file.path === props.chosen?.path) && (
                <File key={file.path} {...{ ...props, change, file }} early={index < FILES_OPEN / changes.length} />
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
