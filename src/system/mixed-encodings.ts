import { isUtf8 } from 'node:buffer';

/** The bytes of one UTF-8 character beyond ASCII, in a text that was read as Latin-1. */
const UTF8_CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/;
/** In Windows-1252, a word's accented last letter and the punctuation after it look like one by chance: „Fuß“. */
const END_OF_WORD = /(?<=[A-Za-z\xc0-\xff])[\xc6-\xe1\xe3-\xef][\x85\x8b\x91-\x94\x96\x97\x99\x9b\xa0\xab\xae\xbb]+/g;
const UTF16_MARK = /^(\xff\xfe|\xfe\xff)/;

export interface EncodingFault {
  line: number;
  /** Ends with the fix. */
  problem: string;
}

/** A file that is part UTF-8 and part something else has no right reading, whichever encoding it is taken for. */
export function mixedEncodings(bytes: Buffer): EncodingFault | undefined {
  if (isUtf8(bytes)) return undefined;
  const raw = bytes.toString('latin1');
  if (UTF16_MARK.test(raw) || !UTF8_CHARACTER.test(raw.replace(END_OF_WORD, ' '))) return undefined;
  return {
    line: raw.split(/\r\n?|\n/).findIndex((line) => !isUtf8(Buffer.from(line, 'latin1'))) + 1,
    problem:
      'this line has a character in another encoding than the rest, which is UTF-8. Type that character again, and save the file as UTF-8.',
  };
}
