import { parseDuration } from '../src/system/duration.ts';
import { FileError } from './error.ts';
import { readId } from './fields.ts';
import { isMapping, lineOfKey, readFlag, readMapping } from './yaml-document.ts';

interface ClassOfService {
  name: string;
  /** 0 is no limit, here and for a column. */
  wipLimit: number;
  bypassesColumnLimit: boolean;
}

export interface BoardConfig {
  name: string;
  tasksDir: string;
  statuses: string[];
  statusesNeedingClaim: string[];
  /** Lowest first. */
  priorities: string[];
  /** Most urgent first. */
  classes: ClassOfService[];
  defaults: { status: string; priority: string; class?: string };
  wipLimits: [status: string, limit: number][];
  /** 0 means that claims never expire. */
  claimTimeoutMs: number;
}

export const ARCHIVED = 'archived';
const WRITTEN_VERSION = 11;
const ADDED_IN_VERSION_3 = {
  claim_timeout: '1h',
  classes: [{ name: 'expedite', wip_limit: '1', bypass_column_wip: 'true' }, 'fixed-date', 'standard', 'intangible'],
};

/** Archived, and the last column before it, whatever its name. */
export function isTerminal({ statuses }: BoardConfig, status: string): boolean {
  return status === ARCHIVED || status === statuses.at(statuses.at(-1) === ARCHIVED ? -2 : -1);
}

function mapping(value: unknown): Record<string, unknown> {
  return isMapping(value) ? value : {};
}

/** Go's durations have units below a millisecond too. */
function milliseconds(written: unknown): number | undefined {
  const perMs = (unit: string): number => (unit === 'ns' ? 1e6 : 1e3);
  const inMs = (_: string, amount: string, unit: string): string => `${(Number(amount) / perMs(unit)).toFixed(6)}ms`;
  return parseDuration(String(written || '0').replace(/([\d.]+)(ns|us|µs)/g, inMs));
}

/** An older version is read as kanban-md would migrate it, and a newer one for the keys that it shares. Both stay as they are on disk. */
export function parseConfig(text: string, file: string): BoardConfig {
  const written = readMapping(text, file);
  const fail = (key: string, fix: string): never => {
    throw new FileError(file, `\`${key}\` is not valid. ${fix}.`, lineOfKey(text, key));
  };
  const version = readId(written.version) || fail('version', `Write \`version: ${WRITTEN_VERSION}\``);
  const values: Record<string, unknown> = version < 3 ? { ...ADDED_IN_VERSION_3, ...written } : written;

  const named = (key: string, least: number): (Record<string, unknown> & { name: string })[] => {
    const list = values[key] ?? [];
    const fix = `List ${least || 1} or more names, each once`;
    const items = (Array.isArray(list) ? list : fail(key, fix)).map((item) => {
      const { name, ...rest } = isMapping(item) ? item : { name: item };
      return { ...rest, name: typeof name === 'string' && name ? name : fail(key, fix) };
    });
    return items.length >= least && new Set(items.map(({ name }) => name)).size === items.length
      ? items
      : fail(key, fix);
  };
  const limit = (key: string, value: unknown): number =>
    readId(value ?? '0') ?? fail(key, 'Give limits as whole numbers');

  const columns = named('statuses', 2);
  const statuses = columns.map(({ name }) => name);
  if (version < 6 && !statuses.includes(ARCHIVED)) statuses.push(ARCHIVED);
  const priorities = named('priorities', 1).map(({ name }) => name);
  const defaults = mapping(values.defaults);
  const defaultOf = (key: string, allowed: string[]): string =>
    allowed.find((name) => name === defaults[key]) ??
    fail('defaults', `Set its ${key} to one of ${allowed.join(', ')}`);
  return {
    name: String(mapping(values.board).name ?? ''),
    tasksDir: String(values.tasks_dir || 'tasks'),
    statuses,
    statusesNeedingClaim: columns.filter((column) => readFlag(column.require_claim)).map(({ name }) => name),
    priorities,
    classes: named('classes', 0).map((item) => ({
      name: item.name,
      wipLimit: limit('classes', item.wip_limit),
      bypassesColumnLimit: readFlag(item.bypass_column_wip) ?? false,
    })),
    defaults: {
      status: defaultOf('status', statuses),
      priority: defaultOf('priority', priorities),
      class: String(defaults.class ?? (version < 3 ? 'standard' : '')) || undefined,
    },
    wipLimits: Object.entries(mapping(values.wip_limits)).map(([status, most]) => [status, limit('wip_limits', most)]),
    claimTimeoutMs: milliseconds(values.claim_timeout) ?? fail('claim_timeout', 'Write a duration such as 1h30m'),
  };
}
