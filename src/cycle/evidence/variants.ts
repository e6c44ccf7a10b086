import { basename, dirname, extname } from 'node:path';
import type { Definition } from '../../syntax/definitions.ts';
import { definitionsIn, withEmptied } from '../../syntax/definitions.ts';
import { canBeEmptied } from '../../syntax/emptying.ts';
import { codeSpan, listSome, oneLine } from '../../system/text.ts';
import type { Overlay } from '../../workspace/copy/overlay.ts';
import type { CardWork } from './card-tests.ts';
import { withOldCode } from './card-tests.ts';

/** The project with one thing of the card's emptied. */
export interface Variant {
  /** Names that thing. */
  label: string;
  overlay: Overlay;
}

/** For each card. */
const MOST_VARIANTS = 8;

interface Changed extends Definition {
  path: string;
  text: string;
}

/** A definition that has only moved, to another place or another file, is not among them. */
async function changedDefinitions({ submission, code }: CardWork): Promise<Changed[]> {
  const old = new Set<string>();
  const all: Changed[] = [];
  for (const path of code.filter(canBeEmptied)) {
    const text = `${submission.newFile(path) ?? ''}`;
    for (const each of await definitionsIn(path, `${(await submission.oldFile(path)) ?? ''}`)) old.add(each.code);
    for (const each of await definitionsIn(path, text)) all.push({ ...each, path, text });
  }
  return all.filter((each) => !old.has(each.code));
}

function variantOf(definition: Changed, index: number): Variant {
  const { name, path, line, text } = definition;
  // Python knows a compiled file by its source's size and second, so no two variants may have one size.
  const content = withEmptied(text, definition) + '\n'.repeat(index + 1);
  return {
    label: `${codeSpan(oneLine(name, 60))} (${path}:${line})`,
    overlay: [{ path, content: Buffer.from(content).toString('base64') }],
  };
}

/** A test that only loads a new file fails on the old code too. With that file blank, it does not. */
async function withNewFilesBlank(work: CardWork): Promise<Variant[]> {
  const old = await withOldCode(work);
  const added = old.filter(({ path, content }) => content === undefined && canBeEmptied(path));
  const overlay = old.map((file) => (added.includes(file) ? { path: file.path, content: '' } : file));
  return added.length > 0 ? [{ label: listSome(added.map(({ path }) => path)), overlay }] : [];
}

/** Its tests may name it, or lie beside its file or bear that file's name. */
function nearnessToTests({ submission, tests }: CardWork): (definition: Changed) => number {
  const files = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  const words = new Set(files.flatMap((file) => `${submission.newFile(file) ?? ''}`.match(/\w+/g) ?? []));
  return ({ name, path }) => {
    const isBeside = files.some(
      (file) => dirname(file) === dirname(path) || file.includes(basename(path, extname(path))),
    );
    return Number(isBeside) + Number(words.has(name));
  };
}

/** The card's functions, one at a time: those nearest to its tests first, and then the largest. Where it has none, its values; and where it has neither, its new files. */
export async function variantsOf(work: CardWork, cards: number): Promise<Variant[]> {
  const nearness = nearnessToTests(work);
  const changed = (await changedDefinitions(work)).sort(
    (a, b) => nearness(b) - nearness(a) || b.code.length - a.code.length,
  );
  const functions = changed.filter(({ kind }) => kind === 'function');
  const chosen = (functions.length > 0 ? functions : changed).slice(0, cards * MOST_VARIANTS);
  return chosen.length > 0 ? chosen.map(variantOf) : withNewFilesBlank(work);
}
