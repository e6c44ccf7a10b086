import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Board } from '../../board-adapter/index.ts';
import { readDocuments } from '../../src/config/documents.ts';

export const documentsOf = (repo, project = 'x') => readDocuments(repo.path(`.goal-loop/${project}`));
export const cardsOf = (repo, project = 'x') => new Board(repo.path(`.goal-loop/${project}/board`)).list().cards;

/** Every file under a folder, with its content. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}
