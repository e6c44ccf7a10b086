import { type Document, isMap, isNode, isScalar, isSeq, visit } from 'yaml';
import { Refusal } from '../system/errors.ts';
import { type FrontMatter, parseYamlAsText, readFrontMatter } from '../system/front-matter.ts';

/** A document cut into its front matter and its Markdown. */
export interface Parts extends FrontMatter {
  path: string;
  bodyLine: number;
}

const MAX_YAML_CHARS = 100_000;
const FAULTS = {
  'not-yaml': 'the front matter must be YAML. Open it with a line of --- and nothing else.',
  unclosed: 'the front matter is never closed. End it with a line of --- .',
  'too-long': 'the settings are over the limit of 100 KB. Shorten them.',
};
const QUOTE_IT = 'Put a value in quotes where it starts with one of * ! & [ { or contains ": ".';

export function refusalAt(path: string, line: number, message: string): Refusal {
  return new Refusal(`${path}:${line}: ${message}`);
}

export function lineCount(text: string): number {
  return text.split('\n').length;
}

export function splitDocument(path: string, text: string): Parts {
  const read = readFrontMatter(text, { maxChars: MAX_YAML_CHARS });
  if (!('fault' in read)) return { ...read, path, bodyLine: lineCount(text) - lineCount(read.body) + 1 };
  if (read.fault !== 'absent') throw refusalAt(path, read.yamlLine, FAULTS[read.fault]);
  return { path, yaml: '', yamlLine: 1, document: parseYamlAsText(''), body: text, bodyLine: 1 };
}

function lineAt(parts: Parts, offset = 0): number {
  return parts.yamlLine + lineCount(parts.yaml.slice(0, offset)) - 1;
}

/** Refuses YAML that is broken, or that would not mean what its writer meant. */
export function verifiedYaml(parts: Parts): Document {
  const refuse = (offset: number | undefined, message: string): never => {
    throw refusalAt(parts.path, lineAt(parts, offset), message);
  };
  const { document } = parts;
  const [error] = document.errors;
  if (error?.code === 'DUPLICATE_KEY') refuse(error.pos[0], 'this key is set twice. Remove one of them.');
  if (error?.code === 'TAB_AS_INDENT') refuse(error.pos[0], 'YAML is not indented with tabs. Use spaces.');
  if (error) refuse(error.pos[0], `the YAML is broken (${error.message.replace(/\s+/g, ' ')}). ${QUOTE_IT}`);
  visit(document, {
    Alias: (_, node) => refuse(node.range?.[0], 'YAML reads * as an alias. Put the value in quotes.'),
    Value: (_, node) => {
      // Unquoted, `! grep x` would lose its `!` and mean the opposite.
      if (node.tag || node.anchor) refuse(node.range?.[0], 'YAML drops a leading ! or &. Put the value in quotes.');
    },
  });
  if (document.contents && !isMap(document.contents) && document.toJS()) {
    refuse(document.contents.range?.[0], 'these are not settings. Write one `key: value` a line.');
  }
  return document;
}

/** The settings as data, without the keys that are left empty. */
export function yamlData(document: Document): unknown {
  const copy = document.clone();
  visit(copy, {
    Pair: (_, { value }) => {
      const empty = isScalar(value) && value.type === 'PLAIN' && /^(null|~|)$/.test(String(value.value ?? ''));
      return empty ? visit.REMOVE : undefined;
    },
  });
  return copy.toJS() || {};
}

/** The line of the deepest key or item on a path that the file has. */
export function lineOfKey(parts: Parts, document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const place = pair?.key ?? node;
    if (!isNode(place)) break;
    offset = place.range?.[0] ?? offset;
  }
  return lineAt(parts, offset);
}
