const FENCE = /^ *(?<fence>`{3,}(?!.*`)|~{3,})[\s\S]*?(?:\n *\k<fence>[`~]* *$|$(?![\s\S]))/;
const SPAN = /(?<!`)(?<ticks>`+)(?!`).{1,2000}?(?<!`)\k<ticks>(?!`)/;
const COMMENT = /\\<!--|<!--[\s\S]*?(?:-->|$(?![\s\S]))/;
/** Code comes first, so that a comment shown as an example stays. */
const CODE_OR_COMMENT = new RegExp([FENCE, SPAN, COMMENT].map(({ source }) => source).join('|'), 'gm');

/** What the agent reads of GOAL.md's Markdown: all but the comments and a bare "Goal" title. */
export function goalProse(markdown: string): string {
  const shown = markdown.replace(CODE_OR_COMMENT, (match) => {
    if (match === '\\<!--') return '<!--';
    return match.startsWith('<!--') && match.endsWith('-->') ? '' : match;
  });
  return shown
    .trim()
    .replace(/^#+ *goal:? *(\n|$)/i, '')
    .trim();
}

/** The Markdown that `goalProse` reads back as this text, even where the text speaks of HTML comments. */
export function goalMarkdown(text: string): string {
  return text.replace(CODE_OR_COMMENT, (match) =>
    /^\\?<!--/.test(match) ? match.replaceAll('<!--', '\\<!--') : match,
  );
}
