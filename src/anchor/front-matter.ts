import matter from 'gray-matter';
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { messageOf, Refusal } from '../system/errors.ts';

/** A document cut into its front matter and its Markdown. */
export interface Parts {
  path: string;
  /** The text between the two `---` lines, from the end of the first. */
  yaml: string;
  yamlLine: number;
  body: string;
  bodyLine: number;
}

const MAX_YAML_CHARS = 100_000;
const QUOTE_IT = 'Put a value in quotes where it starts with one of * ! & [ { or holds ": ".';

export function refusalAt(path: string, line: number, message: string): Refusal {
  return new Refusal(`${path}:${line}: ${message}`);
}

export function lineCount(text: string): number {
  return text.split('\n').length;
}

export function splitDocument(path: string, text: string): Parts {
  const start = text.trimStart();
  const yamlLine = lineCount(text.slice(0, text.length - start.length));
  if (!/^---(?!-)/.test(start)) return { path, yaml: '', yamlLine: 1, body: text, bodyLine: 1 };
  // gray-matter would run front matter that opens with ---js.
  const language = matter.language(`${start}\n`).name;
  if (!/^(ya?ml)?$/i.test(language)) {
    throw refusalAt(path, yamlLine, 'the front matter must be YAML. Open it with a line of --- and nothing else.');
  }
  if (!start.includes('\n---')) {
    throw refusalAt(path, yamlLine, 'the front matter is never closed. End it with a line of --- .');
  }
  // Giving options turns gray-matter's cache off. The YAML is parsed by `parseYaml`, which keeps its positions.
  const file = matter(start.replace(/^.*/, '---'), { engines: { yaml: () => ({}) } });
  const body = file.content;
  return { path, yaml: file.matter, yamlLine, body, bodyLine: lineCount(text) - lineCount(body) + 1 };
}

function lineAt(parts: Parts, offset = 0): number {
  return parts.yamlLine + lineCount(parts.yaml.slice(0, offset)) - 1;
}

/** Every scalar stays the text that was written: the command `true` and the model `4.10` are not values. */
export function parseYaml(parts: Parts): Document {
  const refuse = (offset: number | undefined, message: string): never => {
    throw refusalAt(parts.path, lineAt(parts, offset), message);
  };
  if (parts.yaml.length > MAX_YAML_CHARS) refuse(0, 'the settings are over the limit of 100 KB. Shorten them.');
  let document: Document;
  try {
    document = parseDocument(parts.yaml, { schema: 'failsafe', prettyErrors: false, logLevel: 'error' });
  } catch (error) {
    return refuse(0, `the YAML is broken (${messageOf(error)}). ${QUOTE_IT}`);
  }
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
