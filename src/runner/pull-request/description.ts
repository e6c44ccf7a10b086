import { shortHash } from '../../system/hash.ts';

/*
 * The report stands between two marks in the pull request's description. The second has a short hash of each line that
 * goal-loop wrote, which tells a person's lines from those of an earlier report.
 */

const START = '<!-- goal-loop report -->';
const END = /<!-- end of goal-loop report:([\w ]*)-->/;
/** A forge takes some 65,000 characters. */
const MOST_BYTES = 60_000;
const BYTES_FOR_A_HASH = 7;

/** To tick a box is not to write a line. */
const hashOf = (line: string): string => shortHash(line.trim().replace(/^- \[[xX]\]/, '- [ ]')).slice(0, 6);

function linesThatFit(report: string, room: number): string[] {
  let left = room;
  const lines = report.trimEnd().split('\n');
  const fitting = lines.filter((line) => {
    left -= Buffer.byteLength(line) + 1 + BYTES_FOR_A_HASH;
    return left > 0;
  });
  return fitting.length < lines.length
    ? [...fitting, '', 'This is cut short. `goal-loop report` has the rest.']
    : lines;
}

/** The description with this report in the place of the last. Lines that a person wrote into that one move above it. */
export function withReport(description: string, report: string): string {
  const text = description.replaceAll('\r\n', '\n');
  const end = END.exec(text);
  const [upToEnd, after] = end ? [text.slice(0, end.index), text.slice(end.index + end[0].length)] : [text, ''];
  const start = end ? Math.max(0, upToEnd.lastIndexOf(START)) : text.length;
  const written = new Set([hashOf(START), hashOf(''), ...(end?.[1]?.split(' ') ?? [])]);
  const added = upToEnd
    .slice(start)
    .split('\n')
    .filter((line) => !written.has(hashOf(line)));
  const above = [upToEnd.slice(0, start).trimEnd(), added.join('\n')].filter(Boolean).join('\n\n');
  const lines = linesThatFit(report, MOST_BYTES - Buffer.byteLength(above + after));
  const mark = `<!-- end of goal-loop report: ${[...new Set(lines.map(hashOf))].join(' ')} -->`;
  return `${above && `${above}\n\n`}${[START, '', ...lines, '', mark].join('\n')}${after.trimEnd()}`;
}
