import {
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { Refusal } from '../../system/errors.ts';

/*
 * The library's own `modify` lays out the neighbouring lines anew and drops comments beside what it removes.
 * These edits touch no other byte, so that removing what was added gives the file back as it was.
 */

const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);
const endOf = (node: Node): number => node.offset + node.length;
const beforeSpace = (text: string, at: number): number => text.slice(0, at).trimEnd().length;
const lineAt = (text: string, at: number): number => text.slice(0, at).split('\n').length;

export class JsonFile {
  constructor(
    private readonly path: string,
    public text: string,
  ) {}

  find(path: JSONPath): Node | undefined {
    const errors: ParseError[] = [];
    const root = parseTree(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    if (error) this.refuse(error.offset, `this is not valid JSON (${printParseErrorCode(error.error)})`);
    return root && findNodeAtLocation(root, path);
  }

  source(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }

  /** Adds a key to the object at the path or, with no key, an item to the list there. Makes what is missing. */
  append(path: JSONPath, key: string | undefined, value: unknown): void {
    if (!this.find([])) this.text += `${/[^\n]$/.test(this.text) ? '\n' : ''}{}\n`;
    const parent = this.find(path);
    if (!parent) {
      this.append(path.slice(0, -1), String(path.at(-1)), key === undefined ? [value] : { [key]: value });
      return;
    }
    if (parent.type !== (key === undefined ? 'array' : 'object'))
      this.refuse(
        parent.offset,
        `${path.join('.') || 'the file'} must be ${key === undefined ? 'a list' : 'an object'}`,
      );
    const { text } = this;
    const eol = text.includes('\r\n') ? '\r\n' : '\n';
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const margin = eol + unit.repeat(path.length + 1);
    const item = `${key === undefined ? '' : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, unit)}`;
    const last = parent.children?.at(-1);
    const trailingComma = last && this.commaAfter(last) !== undefined;
    const at = beforeSpace(text, endOf(parent) - 1);
    const closing = parent.length === 2 ? eol + unit.repeat(path.length) : '';
    this.text = splice(text, at, at, `${margin}${item.replaceAll('\n', margin)}${trailingComma ? ',' : ''}${closing}`);
    if (last && !trailingComma) this.text = splice(this.text, endOf(last), endOf(last), ',');
  }

  remove(path: JSONPath): void {
    const value = this.find(path);
    const node = value?.parent?.type === 'property' ? value.parent : value;
    if (!node?.parent?.children) return;
    const { children, offset } = node.parent;
    const previous = children[children.indexOf(node) - 1];
    const comma = this.commaAfter(node) ?? (previous && this.commaAfter(previous));
    // The line break after a comment must stay, or the comment would swallow what follows.
    const space = beforeSpace(this.text, node.offset);
    const followsComment = /\/\/[^\n]*$/.test(this.text.slice(previous ? endOf(previous) : offset, space));
    const endsLine = /^,?[ \t]*\r?\n/.test(this.text.slice(endOf(node)));
    const cuts = [[followsComment && !endsLine ? node.offset : space, endOf(node)]];
    if (comma !== undefined) cuts.push([comma, comma + 1]);
    for (const [from = 0, to = 0] of cuts.sort(([a = 0], [b = 0]) => b - a)) this.text = splice(this.text, from, to);
    this.text = this.text.slice(0, offset + 1) + this.text.slice(offset + 1).replace(/^\s+(?=[\]}])/, '');
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  private refuse(at: number, problem: string): never {
    throw new Refusal(`${this.path}:${lineAt(this.text, at)}: ${problem}. Fix it, then run the command again.`);
  }
}
