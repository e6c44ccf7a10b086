import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from './support/repo.ts';

/** From the top. docs/architecture.md shows the same table. */
const LAYERS = [
  ['src/cli', 'src/web'],
  ['src/chat', 'scaffold'],
  ['src/runner', 'src/app'],
  ['src/cycle'],
  ['src/cards'],
  ['src/loop'],
  ['src/gate', 'src/agents'],
  ['src/workspace', 'src/git', 'src/checks'],
  ['src/config', 'src/state', 'src/syntax', 'board-adapter'],
  ['src/system'],
];

const layerOf = (file) => LAYERS.findIndex((folders) => folders.some((folder) => file.startsWith(`${folder}/`)));

const files = ['src', 'scaffold', 'board-adapter'].flatMap((top) =>
  readdirSync(join(PROJECT_ROOT, top), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(top, file)),
);
const source = new Map(files.map((file) => [file, readFileSync(join(PROJECT_ROOT, file), 'utf8')]));
const imports = new Map(
  [...source].map(([file, text]) => [
    file,
    [...text.matchAll(/(?:from |import\()'(\.[^']+\.tsx?)'/g)].map(([, path]) => join(dirname(file), path)),
  ]),
);
const edges = [...imports].flatMap(([from, targets]) => targets.map((to) => [from, to]));

test('every file is in a layer, and imports point down', () => {
  expect(edges.length).toBeGreaterThan(files.length);
  expect(files.filter((file) => layerOf(file) === -1)).toEqual([]);
  expect(edges.filter(([from, to]) => layerOf(to) < layerOf(from))).toEqual([]);
});

test('no imports go round in a circle', () => {
  const circles: string[] = [];
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' → '));
    if (path.includes(file) || done.has(file)) return;
    for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
    done.add(file);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test('the board adapter knows nothing of loops', () => {
  const outward = edges.filter(
    ([from, to]) => from.startsWith('board-adapter/') && !/^(board-adapter|src\/system)\//.test(to),
  );
  expect(outward).toEqual([]);
});

test('only src/system starts processes, and only the entry point exits', () => {
  const using = (pattern) => files.filter((file) => pattern.test(source.get(file)));
  expect(using(/child_process/)).toEqual([]);
  expect(using(/'execa'/).filter((file) => !file.startsWith('src/system/'))).toEqual([]);
  expect(using(/process\.exit(Code)?\b/)).toEqual(['src/cli/main.ts']);
});

test("one file names what is in a loop's store", () => {
  const namesAPath = /join\([\w.()]*\b(store|workerStore|storesFolder\(\w+\)), ['`]/;
  const naming = files.filter(
    (file) => !/^src\/(chat\/install\/|state\/store\.ts)/.test(file) && namesAPath.test(source.get(file)),
  );
  expect(naming).toEqual([]);
});

test('the architecture page names the same layers', () => {
  const rows = readFileSync(join(PROJECT_ROOT, 'docs/architecture.md'), 'utf8').match(
    /^\| `(src|scaffold|board-adapter)\/[^|]*/gm,
  );
  expect(rows?.map((row) => [...row.matchAll(/`([^`]+)\/`/g)].map(([, folder]) => folder))).toEqual(LAYERS);
});

test("a cycle changes the board only through the moves, and a plan's import", () => {
  const writers = files.filter(
    (file) => /^src\/(cycle|cards)\//.test(file) && /\bboard\.(update|create)\(/.test(source.get(file)),
  );
  expect(writers.sort()).toEqual(['src/cards/links.ts', 'src/cards/moves.ts', 'src/cards/reported.ts']);
});
