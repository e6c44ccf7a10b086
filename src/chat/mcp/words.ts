import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packagePath } from '../../system/installation.ts';
import { fill } from '../../system/templates.ts';

interface Words {
  instructions: string;
  /** Arguments that several tools take. */
  shared: Record<string, string>;
  /** `about` describes the tool, and every other key an argument. */
  tools: Record<string, Record<string, string>>;
  phrases: Record<string, string>;
}

const FILE = 'templates/mcp/tools.yaml';

export const WORDS: Words = parse(readFileSync(packagePath(FILE), 'utf8'));

function needed(text: string | undefined, name: string): string {
  if (text === undefined) throw new Error(`${FILE} has no ${name}`);
  return text;
}

export function describe(tool: string, argument = 'about'): string {
  return needed(WORDS.tools[tool]?.[argument] ?? WORDS.shared[argument], `${tool}.${argument}`);
}

export function say(name: string, values: object = {}): string {
  return fill(needed(WORDS.phrases[name], name), values);
}
