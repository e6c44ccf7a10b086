import { BoardError } from '../../../board-adapter/index.ts';
import { noteHeading } from '../../../board-adapter/time.ts';
import { wholeNumber } from '../options.ts';

/** For an option that takes `a,b` and may be given again. As in CSV, double quotes keep a comma in an item. */
export function commaList(text: string, earlier: string[] = []): string[] {
  const items = [...text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*(?=,|$)|([^,]+))/g)];
  return [
    ...earlier,
    ...items.map(([, quoted, bare = '']) => quoted?.replaceAll('""', '"') ?? bare.trim()).filter(Boolean),
  ];
}

export function idList(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...commaList(text).map(wholeNumber)];
}

export function cardId(input = ''): number {
  if (/^#?\d{1,15}$/.test(input)) return Number(input.replace('#', ''));
  throw new BoardError('INVALID_TASK_ID', `"${input}" is not a card id. Give a number, such as 7.`, { input });
}

export function cardIds(input = ''): number[] {
  const items = commaList(input);
  return [...new Set((items.length > 0 ? items : [input]).map((item) => cardId(item)))];
}

export function verifyNotEmpty(flag: string, value: string | undefined): void {
  if (value?.trim() === '') throw new BoardError('INVALID_INPUT', `--${flag} is empty. Give it a value.`);
}

export function noteText(text: string | undefined, timestamp: boolean | undefined): string | undefined {
  return text && timestamp ? `${noteHeading()}\n${text}` : text;
}
