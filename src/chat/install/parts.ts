import { getNodeValue, type JSONPath } from 'jsonc-parser';
import { parse as parseToml, TomlError, stringify as toToml } from 'smol-toml';
import { Refusal } from '../../system/errors.ts';
import { JsonFile } from './jsonc.ts';
import { SIGNATURE } from './scope.ts';

export type PartKind = 'hooks' | 'mcp' | 'skills' | 'git hooks';

/** One thing that install puts in one file, as a pair of edits to its text. A missing file is the empty text. */
export interface Part {
  kind: PartKind;
  path: string;
  /** The file is goal-loop's alone. */
  whole?: boolean;
  executable?: boolean;
  add(text: string): string;
  /** `spare` names the containers that were empty before the install. */
  remove(text: string, spare: string[]): string;
  emptyContainers?(text: string): string[];
}

export function wholeFile(kind: PartKind, path: string, content: string): Part {
  return { kind, path, whole: true, add: () => content, remove: () => '' };
}

/** A value under a key of an object or, with no key, an item of a list. */
export interface JsonEntry {
  at: string[];
  key?: string;
  value: unknown;
}

function ownPaths(file: JsonFile, { at, key }: JsonEntry): JSONPath[] {
  const paths: JSONPath[] = key ? [[...at, key]] : (file.find(at)?.children ?? []).map((_, index) => [...at, index]);
  const isOwn = (path: JSONPath): boolean => {
    const node = file.find(path);
    return node !== undefined && file.source(node).includes(SIGNATURE);
  };
  // The person may have put a hook of their own into goal-loop's group.
  const narrowed = (path: JSONPath): JSONPath[] => {
    const hooks = file.find([...path, 'hooks'])?.children ?? [];
    return hooks.length > 1 ? hooks.map((_, index) => [...path, 'hooks', index]).filter(isOwn) : [path];
  };
  return paths.filter(isOwn).flatMap(narrowed).reverse();
}

function addEntry(file: JsonFile, entry: JsonEntry): void {
  const own = ownPaths(file, entry);
  const node = own[0] && file.find(own[0]);
  // A server entry is left as it is, since the person may have added settings to it.
  if (
    entry.key
      ? file.find([...entry.at, entry.key])
      : node && JSON.stringify(getNodeValue(node)) === JSON.stringify(entry.value)
  )
    return;
  for (const path of own) file.remove(path);
  file.append(entry.at, entry.key, entry.value);
}

export function jsonPart(kind: PartKind, path: string, entries: JsonEntry[]): Part {
  const containers = ({ at }: JsonEntry): string[][] => at.map((_, index) => at.slice(0, at.length - index));
  const isEmpty = (file: JsonFile, at: string[]): boolean => {
    const node = file.find(at);
    return node !== undefined && /^[[{]\s*[\]}]$/.test(file.source(node));
  };
  return {
    kind,
    path,
    add(text) {
      const file = new JsonFile(path, text);
      for (const entry of entries) addEntry(file, entry);
      return file.text;
    },
    remove(text, spare) {
      const file = new JsonFile(path, text);
      for (const entry of entries) {
        const own = ownPaths(file, entry);
        for (const found of own) file.remove(found);
        for (const at of own.length > 0 ? containers(entry) : [])
          if (isEmpty(file, at) && !spare.includes(at.join('.'))) file.remove(at);
      }
      return file.text;
    },
    emptyContainers(text) {
      const file = new JsonFile(path, text);
      return entries.flatMap(containers).flatMap((at) => (isEmpty(file, at) ? at.join('.') : []));
    },
  };
}

function readToml(path: string, text: string): Record<string, unknown> {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = error.message.split('\n')[0];
    throw new Refusal(`${path}:${error.line}: ${problem}. Fix it, then run the command again.`);
  }
}

/** The table `[mcp_servers.goal-loop]` with its sub-tables, up to its last setting. */
const TOML_TABLE =
  /(?:^\r?\n)?^\[mcp_servers\.goal-loop\].*\r?\n(?:(?:[ \t]*(?:#.*)?\r?\n)*(?:\[mcp_servers\.goal-loop\.|[ \t]*[^[#\s]).*(?:\r?\n|$))*/m;

export function tomlServer(path: string, server: object): Part {
  return {
    kind: 'mcp',
    path,
    add(text) {
      if (Object.hasOwn(readToml(path, text).mcp_servers ?? {}, 'goal-loop')) return text;
      const table = `${text ? '\n' : ''}[mcp_servers.goal-loop]\n${toToml(server).trim()}\n`;
      const added = text + (text.includes('\r\n') ? table.replaceAll('\n', '\r\n') : table);
      readToml(path, added);
      return added;
    },
    remove: (text) => text.replace(TOML_TABLE, (table) => (table.includes(SIGNATURE) ? '' : table)),
  };
}
