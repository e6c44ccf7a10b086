import matter from 'gray-matter';
import { Document, parseDocument, type Tags } from 'yaml';

export interface FrontMatter {
  /** The text between the two `---` lines, from the end of the first. */
  yaml: string;
  /** The line of the first `---`. */
  yamlLine: number;
  /** Holds the YAML's errors, if it has any. */
  document: Document;
  body: string;
}

export interface NoFrontMatter {
  fault: 'absent' | 'not-yaml' | 'unclosed' | 'too-long';
  yamlLine: number;
}

/** Every scalar stays the text that was written, so `true`, `007` and `4.10` come through, unless a tag is given for it. */
export function parseYamlAsText(yaml: string, customTags: Tags = []): Document {
  return parseDocument(yaml, { schema: 'failsafe', customTags, prettyErrors: false, logLevel: 'error' });
}

export function readFrontMatter(
  text: string,
  { customTags = [], maxChars = Infinity }: { customTags?: Tags; maxChars?: number } = {},
): FrontMatter | NoFrontMatter {
  const start = text.trimStart();
  const yamlLine = text.slice(0, text.length - start.length).split('\n').length;
  if (!/^---(?!-)/.test(start)) return { fault: 'absent', yamlLine };
  // gray-matter would run front matter that opens with ---js.
  if (!/^(ya?ml)?$/i.test(matter.language(`${start}\n`).name)) return { fault: 'not-yaml', yamlLine };
  const end = start.indexOf('\n---');
  if (end < 0 || end > maxChars) return { fault: end < 0 ? 'unclosed' : 'too-long', yamlLine };
  const file = matter(start.replace(/^.*/, '---'), { engines: { yaml: (yaml) => parseYamlAsText(yaml, customTags) } });
  // gray-matter calls no engine for front matter that holds only comments.
  const document = file.data instanceof Document ? file.data : parseYamlAsText(file.matter, customTags);
  return { yaml: file.matter, yamlLine, document, body: file.content };
}
