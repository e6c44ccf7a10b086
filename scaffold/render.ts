import { Document, isScalar, Scalar, visit } from 'yaml';
import { criterionItem } from '../src/config/criteria.ts';
import { goalMarkdown } from '../src/config/prose.ts';
import { FORMAT } from '../src/config/values.ts';
import { renderTemplate } from '../src/system/templates.ts';
import { fenced } from '../src/system/text.ts';
import type { Plan } from './plan.ts';

export type AnchorTexts = Record<'GOAL.md' | 'LOOP.md' | 'README.md', string>;

const NOTES: Record<string, string> = {
  dir: 'where commands run',
  sandbox: 'or {network: [hosts], write: [paths]} to open more',
  tests: 'read test by test: a test that passes must go on passing',
  verify: 'green before a step means green after it',
  score: 'the last number printed; a step must beat the code before it',
  reviewer: 'a fresh agent reads the diff: finish, step or off',
  target: 'all that a step may change',
  protect: 'no step may change these',
  setup: 'runs once in each workspace',
};

/** Each key on a line of its own, with the notes in a column. */
function frontMatter(settings: Record<string, unknown>): string {
  const keys = Object.entries({ format: FORMAT, ...settings }).filter(([, value]) => value !== undefined);
  const lines = keys.map(([key, value]) => {
    const document = new Document({ [key]: value });
    visit(document, (_, node) => {
      if (isScalar(node) && /[\n\t]/.test(String(node.value))) node.type = Scalar.QUOTE_DOUBLE;
      else if (node !== document.contents && node instanceof Object && 'items' in node)
        Object.assign(node, { flow: true });
    });
    const yaml = document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true }).trimEnd();
    return NOTES[key] ? `${yaml.padEnd(30)} # ${NOTES[key]}` : yaml;
  });
  return lines.join('\n');
}

export function renderAnchor(plan: Plan, project: string, select: string): AnchorTexts {
  return {
    'GOAL.md': renderTemplate('GOAL.md', {
      frontMatter: frontMatter(plan.goalSettings),
      discovery: Boolean(plan.goalSettings.discovery),
      goal: goalMarkdown(plan.goal),
    }),
    'LOOP.md': renderTemplate('LOOP.md', {
      frontMatter: frontMatter(plan.loopSettings),
      project,
      select,
      criteria: plan.criteria.map((criterion) => criterionItem(criterion)),
      score: Boolean(plan.loopSettings.score),
      nudge: fenced(renderTemplate('nudge.md', { select }).trim(), 'text'),
      invariants: renderTemplate('invariants.md').trim(),
    }),
    'README.md': renderTemplate('README.md', { project, select }),
  };
}
