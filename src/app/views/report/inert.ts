import { maskSecrets } from '../../../system/secrets.ts';
import { oneLine } from '../../../system/text.ts';

function escaped(words: string): string {
  return words
    .replace(/[\\`*_[\]<>|~$#]|&(?=[\w#])/g, '\\$&')
    .replace(/[@#](?=\w)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)/gi, '$&<!-- -->');
}

/** Text that a pull request shows as written: no markup but code spans, no mention, no link to an issue. */
export function inert(words: string, maxBytes = 600): string {
  return oneLine(maskSecrets(words), maxBytes)
    .split(/(?<!`)(`[^`]+`)(?!`)/)
    .map((part, index) => (index % 2 === 1 ? part : escaped(part)))
    .join('');
}
