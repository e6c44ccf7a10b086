import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import { findHazards, type Hazard, LARGE_MB, placeOf } from '../find-hazards.ts';
import { doubt, objection, type Rule } from '../findings.ts';

/** Sends a step back that adds what must not be committed. */
export const hazards: Rule = async (submission) => {
  const found = submission.inGit ? await findHazards(submission) : [];
  const filesWith = (kind: Hazard['kind']): string[] => found.filter((hazard) => hazard.kind === kind).map(placeOf);
  const messages = (['secret', 'large', 'link'] as const).flatMap((kind) =>
    filesWith(kind).length > 0 ? phrase(`hazard.${kind}`, { files: listSome(filesWith(kind)), limit: LARGE_MB }) : [],
  );
  if (messages.length > 0) return [objection(messages.join(' '), { repairable: true })];
  const inTests = filesWith('test-secret');
  const about = inTests.map((path) => ({ path }));
  return inTests.length > 0 ? [doubt('hazard.test-secret', { files: listSome(inTests) }, about)] : [];
};
