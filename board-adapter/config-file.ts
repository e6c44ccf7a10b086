import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, writeAtomic } from '../src/system/files.ts';
import { mixedEncodings } from '../src/system/mixed-encodings.ts';
import { decodeText } from '../src/system/text.ts';
import { type BoardConfig, parseConfig } from './config.ts';
import { BoardError, FileError } from './error.ts';
import { readWhole } from './read-whole.ts';
import { parseYaml, readMapping } from './yaml-document.ts';

const NEXT_ID = /^(next_id: +)(\d{1,15})(?=\s|$)/m;
const REWRITE_MS = 1500;

/** kanban-md writes the counter last, so a file without it may still be growing. */
export function readWholeConfig(path: string): Buffer {
  return readWhole(path, (bytes) => /next_id["']?: *["']?\d+\D/.test(decodeText(bytes)), REWRITE_MS);
}

interface Parsed {
  /** The text without the id counter, which changes at every new card. */
  source: string;
  config: BoardConfig;
}

/** A board's config.yml. It is read at every call, and parsed only when its settings have changed. */
export class ConfigFile {
  readonly path: string;
  private readonly dir: string;
  private parsed?: Parsed;

  constructor(dir: string) {
    this.dir = dir;
    this.path = join(dir, 'config.yml');
  }

  read(): BoardConfig {
    const text = this.text();
    const source = text.replace(NEXT_ID, '$1');
    if (this.parsed?.source !== source) this.parsed = { source, config: parseConfig(text, this.path) };
    return this.parsed.config;
  }

  /** Counts off an id above `highestId`, and changes nothing else in the file. */
  takeId(highestId: number): number {
    const text = this.text();
    const line = NEXT_ID.exec(text);
    const id = Math.max(Math.floor(Number(line?.[2] ?? readMapping(text, this.path).next_id)) || 1, highestId + 1);
    const counted = line ? text.replace(NEXT_ID, `$1${id + 1}`) : this.withCounter(text, id + 1);
    writeAtomic(this.path, counted, statSync(this.path).mode & 0o777);
    return id;
  }

  private withCounter(text: string, nextId: number): string {
    const document = parseYaml(text, this.path);
    document.set('next_id', document.createNode(String(nextId)));
    return document.toString({ indent: 4, lineWidth: 0 });
  }

  private text(): string {
    const bytes = ifPresent(() => readWholeConfig(this.path));
    const fault = bytes && mixedEncodings(bytes);
    if (fault) throw new FileError(this.path, fault.problem, fault.line);
    if (bytes) return decodeText(bytes).replace(/\r(?!\n)/g, '\n');
    throw new BoardError('INTERNAL_ERROR', `There is no board in ${this.dir}. Name the folder that has config.yml.`);
  }
}
