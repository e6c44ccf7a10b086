import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Change } from '../../../app/views/diff/change.ts';
import type { Folder } from '../../../app/views/diff/file-tree.ts';
import { treeOfFiles } from '../../../app/views/diff/file-tree.ts';
import { pathOf, useFetched } from '../api.ts';
import { Diff, isContested } from '../diff/diff.tsx';
import { visible } from '../diff/lines.tsx';
import { Icon } from '../parts/icon.tsx';
import { Empty, Panel, Problem } from '../parts/panel.tsx';
import type { Tone } from '../words.ts';
import { count } from '../words.ts';

type File = Change['files'][number];

const MARKS: Record<File['status'], [letter: string, Tone]> = {
  added: ['A', 'good'],
  deleted: ['D', 'bad'],
  renamed: ['R', 'busy'],
  modified: ['M', 'quiet'],
  unchanged: ['', 'quiet'],
};

function Branches({ folder, onChoose }: { folder: Folder<File>; onChoose(path: string): void }): JSX.Element {
  return (
    <>
      {folder.folders.map((inner) => (
        <details key={inner.name} open>
          <summary>
            <Icon name="chevron" /> {visible(inner.name)}
          </summary>
          <Branches folder={inner} onChoose={onChoose} />
        </details>
      ))}
      {folder.files.map(({ name, file }) => (
        <button key={name} type="button" onClick={() => onChoose(file.path)}>
          <span class={`badge ${MARKS[file.status][1]}`} role="img" aria-label={file.status}>
            {MARKS[file.status][0]}
          </span>
          <span class="grow">{visible(name)}</span>
          {isContested(file) && (
            <span class="tinted warn" role="img" aria-label="needs you">
              <Icon name="alert" />
            </span>
          )}
        </button>
      ))}
    </>
  );
}

/** All that the branch changes, beside a tree of its files. `version` changes when that may have. */
export function BranchDiff({ project, version }: { project: string; version: string }): JSX.Element {
  const { data, error } = useFetched<Change | null>(pathOf(project, 'diff'), version);
  const [chosen, setChosen] = useState<{ path: string } | undefined>(undefined);
  if (data === undefined) return error ? <Problem text={error} /> : <span class="spinner" />;
  if (!data?.files.length)
    return (
      <Empty icon="branch" title="The branch changes nothing yet">
        Each kept step adds to this diff.
      </Empty>
    );
  const sum = (side: 'added' | 'removed'): number => data.files.reduce((total, file) => total + file[side], 0);
  return (
    <div class="beside tree-first">
      <Panel
        title="Files"
        aside={<small>{`${count(data.files.length, 'file')}, +${sum('added')} −${sum('removed')}`}</small>}
      >
        <div class="tree">
          <Branches folder={treeOfFiles(data.files)} onChoose={(path) => setChosen({ path })} />
        </div>
      </Panel>
      <Diff project={project} changes={[data]} chosen={chosen} onBranch />
    </div>
  );
}
