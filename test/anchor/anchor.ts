import { join } from 'node:path';
import { parseDocuments } from '../../src/config/documents.ts';
import { scratch, writeFiles } from '../support/repo.ts';

export const DOD = '## Definition of Done\n\n';

export function parse(loop, goal = 'Fix it') {
  const folder = '/project/.goal-loop/x';
  return parseDocuments({ path: `${folder}/GOAL.md`, text: goal }, { path: `${folder}/LOOP.md`, text: loop });
}

export function anchorWith(files) {
  const anchor = join(scratch(), '.goal-loop/x');
  writeFiles(anchor, files);
  return anchor;
}
