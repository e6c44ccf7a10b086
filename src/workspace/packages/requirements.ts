import { basename, dirname, join, relative } from 'node:path';
import { parse as parseToml } from 'smol-toml';

/*
 * A Python project declares more than anybody installs: extras, groups, and lists for production or the docs. Which of
 * them the person uses shows only in their venv.
 */

/** The manifests and lock files of a set, by their paths from the top, and the set's folder. */
interface Declarations {
  dir: string;
  parts: Record<string, string>;
}

interface Group {
  /** From the set's folder. */
  file: string;
  kind: 'main' | 'extra' | 'group' | 'list';
  name: string;
  /** As pip reads them. One that has a `;` is for some systems only. */
  lines: string[];
}

/** What is to be installed beside a project's main dependencies, in each manager's terms. */
export interface PythonNeeds {
  extras: string[];
  groups: string[];
  /** The arguments of each `pip install`. A list that has hashes cannot share one with anything else. */
  pipInstalls: string[][];
  hasPip: boolean;
}

type Table = Record<string, unknown>;

const tableAt = (table: unknown, ...keys: string[]): Table =>
  (keys.reduce((inner, key) => (inner as Table | undefined)?.[key], table) ?? {}) as Table;

const stringsIn = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];

function parsePyproject(text: string): Table | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

const DECLARING = [
  ...['dependencies', 'optional-dependencies', 'scripts', 'entry-points'].map((key) => ['project', key]),
  ...['dependencies', 'dev-dependencies', 'group', 'extras', 'scripts'].map((key) => ['tool', 'poetry', key]),
  ['dependency-groups'],
  ['tool', 'uv'],
];

/** A file that does not parse is taken whole, so that the install gets to say what is wrong with it. */
export function declaredInPyproject(text: string): unknown {
  const toml = parsePyproject(text);
  if (!toml) return text;
  const tables = DECLARING.map((keys) => tableAt(toml, ...keys));
  return tables.some((table) => Object.keys(table).length > 0) ? tables : undefined;
}

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** The package that a requirement names, in words or as a wheel's file. */
export function nameIn(line: string): string | undefined {
  const name =
    line.match(/^([a-z\d][\w.-]*)\s*($|[[(<>=!~;@\\])/i)?.[1] ??
    line.match(/([\w.]+)-[^/\s]+\.whl\b/)?.[1] ??
    line.match(/#egg=([\w.-]+)/)?.[1];
  return name && normalName(name);
}

function poetryLines(table: Table): string[] {
  const isAlways = (rule: unknown): boolean =>
    !Array.isArray(rule) && !['optional', 'markers', 'python', 'platform'].some((key) => tableAt(rule)[key]);
  return Object.entries(table).flatMap(([name, rule]) => (name === 'python' ? [] : isAlways(rule) ? name : `${name};`));
}

function groupsInPyproject(file: string, text: string): Group[] {
  const toml = parsePyproject(text);
  const poetry = tableAt(toml, 'tool', 'poetry');
  const named = (kind: Group['kind'], table: Table, linesOf: (value: unknown) => string[]): Group[] =>
    Object.entries(table).map(([name, value]) => ({ file, kind, name, lines: linesOf(value) }));
  const main = [
    ...stringsIn(tableAt(toml, 'project').dependencies),
    ...stringsIn(tableAt(toml, 'tool', 'uv')['dev-dependencies']),
    ...poetryLines({ ...tableAt(poetry, 'dependencies'), ...tableAt(poetry, 'dev-dependencies') }),
  ];
  return [
    { file, kind: 'main', name: '', lines: main },
    ...named(
      'extra',
      { ...tableAt(poetry, 'extras'), ...tableAt(toml, 'project', 'optional-dependencies') },
      stringsIn,
    ),
    ...named('group', tableAt(toml, 'dependency-groups'), stringsIn),
    ...named('group', tableAt(poetry, 'group'), (group) => poetryLines(tableAt(group, 'dependencies'))),
  ];
}

function groupsOf({ dir, parts }: Declarations): Group[] {
  return Object.entries(parts).flatMap(([path, text]): Group[] => {
    const file = relative(dir, path);
    if (basename(file) === 'pyproject.toml') return groupsInPyproject(file, text);
    if (!file.endsWith('.txt') || file.includes('constraints')) return [];
    const lines = text.split('\n').map((line) => line.replace(/(^|\s)#.*/, '').trim());
    return [{ file, kind: 'list', name: file, lines: lines.filter(Boolean) }];
  });
}

const namesIn = (lines: string[]): string[] => lines.flatMap((line) => nameIn(line) ?? []);
const alwaysNeeded = ({ lines }: Group): string[] => namesIn(lines.filter((line) => !line.includes(';')));

const FOR_TESTS =
  /^(requirements[/_.-])?(base|common|local|dev(elop(ment)?)?|test(s|ing)?)([_.-]requirements)?(\.txt)?$/;

const isMain = ({ kind, file }: Group): boolean =>
  (kind === 'main' && dirname(file) === '.') || file === 'requirements.txt';

/** What a newcomer installs to run the tests. */
const isUsual = (group: Group): boolean =>
  isMain(group) || (FOR_TESTS.test(group.name) && (group.kind === 'list' || dirname(group.file) === '.'));

export function usualPackages(set: Declarations): string[] {
  return groupsOf(set).filter(isUsual).flatMap(alwaysNeeded);
}

/** The packages that `earlier` declared, and `now` does not. */
export function droppedPackages(earlier: Declarations, now: Declarations): string[] {
  const declared = new Set(declaredPackages(now));
  return declaredPackages(earlier).filter((name) => !declared.has(name));
}

export function declaredPackages(set: Declarations): string[] {
  return namesIn(groupsOf(set).flatMap(({ lines }) => lines));
}

/** The person's Python, as it was before anything was installed or removed for a commit. */
export interface PersonsPython {
  /** What their checkout declares. */
  set: Declarations;
  installed: Set<string>;
  /** The folders, from the set's, of the projects that they have installed as editable. */
  editable: string[];
}

/** The groups that the person has installed, and those that are new. With nothing of theirs to go by, the usual ones. */
function wantedGroups(set: Declarations, persons: PersonsPython | undefined): Group[] {
  if (!persons) return groupsOf(set).filter(isUsual);
  const earlier = groupsOf(persons.set);
  return groupsOf(set).filter((group) => {
    const before = earlier.find(
      ({ file, kind, name }) => file === group.file && kind === group.kind && name === group.name,
    );
    const names = before ? alwaysNeeded(before) : [];
    if (isMain(group) || (names.length === 0 && isUsual(group))) return true;
    if (!before) return !/\b(docs?|examples?|fixtures?)\b/.test(`${group.file} ${group.name}`);
    return names.length > 0 && names.every((name) => persons.installed.has(name));
  });
}

const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];

/** `isPackage`: whether the set's own folder can be installed. */
export function pythonNeeds(
  set: Declarations,
  persons: PersonsPython | undefined,
  { isPackage, hasPip }: { isPackage: boolean; hasPip: boolean },
): PythonNeeds {
  const wanted = wantedGroups(set, persons);
  const namesOf = (kind: Group['kind']): string[] =>
    wanted.filter((group) => group.kind === kind && dirname(group.file) === '.').map(({ name }) => name);
  // Only a build can tell what these declare.
  const hasSetupFile = Object.keys(set.parts).some((path) => /^setup\.(py|cfg)$/.test(relative(set.dir, path)));
  const editable = new Set([...(persons?.editable ?? []), ...(hasSetupFile || (!persons && isPackage) ? ['.'] : [])]);
  const isChanged = (path: string): boolean => set.parts[path] !== persons?.set.parts[path];
  // A build needs an index, so it is left out where it would change nothing.
  const toBuild = [...editable].filter(
    (folder) => !persons || PROJECT_FILES.some((name) => isChanged(join(set.dir, folder, name))),
  );
  const pipInstalls = [
    ...wanted.filter(({ kind }) => kind === 'list').map(({ file }) => ['-r', file]),
    [
      ...wanted.flatMap(({ kind, lines }) => (kind === 'list' ? [] : lines)),
      ...toBuild.flatMap((folder) => ['-e', folder === '.' ? '.' : `./${folder}`]),
    ],
  ];
  return {
    extras: namesOf('extra'),
    groups: namesOf('group'),
    pipInstalls: pipInstalls.filter((words) => words.length > 0),
    hasPip,
  };
}
