/* The page loads this file too, so it imports nothing. */

export interface Folder<File> {
  /** A folder that holds only one other is named with it, as in `src/web`. */
  name: string;
  folders: Folder<File>[];
  files: { name: string; file: File }[];
}

function folderOf<File>(name: string, entries: { parts: string[]; file: File }[]): Folder<File> {
  const files: Folder<File>['files'] = [];
  const below = new Map<string, typeof entries>();
  for (const {
    parts: [first = '', ...parts],
    file,
  } of entries) {
    if (parts.length === 0) files.push({ name: first, file });
    else if (below.has(first)) below.get(first)?.push({ parts, file });
    else below.set(first, [{ parts, file }]);
  }
  const folders = [...below].map(([each, inside]) => folderOf(each, inside));
  const [only] = folders;
  if (name && only && folders.length === 1 && files.length === 0) return { ...only, name: `${name}/${only.name}` };
  return { name, folders, files };
}

export function treeOfFiles<File extends { path: string }>(files: File[]): Folder<File> {
  return folderOf(
    '',
    files.map((file) => ({ parts: file.path.split('/'), file })),
  );
}

/** In the order in which the tree shows them. */
export function filesOfTree<File>({ folders, files }: Folder<File>): File[] {
  return [...folders.flatMap(filesOfTree), ...files.map(({ file }) => file)];
}
