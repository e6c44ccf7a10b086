/** What it takes to tell a language's comments from text that only looks like one. */
export interface Syntax {
  comments: RegExp[];
  /** Strings and whatever else hides a comment's opening. Groups must be named, since the patterns are joined. */
  literals: RegExp[];
  /** Matches the opening (as group 1) or the close of block comments that may hold each other. */
  nested?: RegExp;
  /** Backtick strings with code in `${…}`. */
  templates?: boolean;
  /** `<script>` and `<style>` elements, which hold other languages. */
  elements?: boolean;
}

// What is left open runs to the end of the file, `(?![\s\S])`: a failed match would be tried again at each opening.
const SLASHES = /\/\/.*/;
const BLOCK = /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;
const NESTED_BLOCK = /(\/\*)|\*\//g;
const HASH = /#.*/;
const HASH_AFTER_SPACE = /(?<!\S)#.*/;
const DASHES = /--.*/;
const MARKUP = /<!--[\s\S]*?(?:-->|(?![\s\S]))/;

const DOUBLE = /"[^"\\\n]*(?:\\\r?[\s\S][^"\\\n]*)*"/;
const SINGLE = /'[^'\\\n]*(?:\\\r?[\s\S][^'\\\n]*)*'/;
const LONG_DOUBLE = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/;
const LONG_SINGLE = /'[^'\\]*(?:\\[\s\S][^'\\]*)*'/;
const RAW_SINGLE = /'[^']*'/;
const TRIPLE = /(?<triple>"""|''')(?:\\[\s\S]|[^\\])*?(?:\k<triple>|(?![\s\S]))/;
const RAW_TRIPLE = /(?<quotes>"{3,})[\s\S]*?\k<quotes>"*/;
/** One character only, so that a lifetime, a prime or a digit separator opens nothing. */
const CHARACTER = /'(?:[^'\\\n]|\\.[\w{}]{0,9})'/;
const ESCAPE = /\\./;
const HEREDOC = /(?<!<)<<[-~]?[ \t]*["'\\]?(?<tag>[A-Za-z_]\w*)\b.*\r?\n[\s\S]*?^[ \t]*\k<tag>\r?$/;
/** A slash divides after a value, and opens a regular expression where a value is due. */
const REGEX =
  /\/(?<=(?:^|[=(,:;!&|?{[~]|=>|\b(?:return|typeof|case|yield|await|when|if|unless|split))[ \t]*\/)(?:[^\\/[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//;
/** The apostrophe of a word in JSX or YAML opens no string. */
const QUOTED = new RegExp(`(?<!\\w)${SINGLE.source}`);
const URL_START = /\b(?:https?|wss?|ftp|file):\/\//;
const CSS_URL = /\burl\([^"')\n]*\)/;

export const JAVASCRIPT: Syntax = {
  comments: [SLASHES, BLOCK],
  literals: [DOUBLE, QUOTED, REGEX, URL_START],
  templates: true,
};
export const SCSS: Syntax = { comments: [SLASHES, BLOCK], literals: [DOUBLE, SINGLE, CSS_URL] };

/** By extension, or by the whole name or the interpreter of a file that has none. In lower case. */
const LANGUAGES: Record<string, Syntax> = {
  'js mjs cjs jsx ts mts cts tsx jsonc json5 node deno bun': JAVASCRIPT,
  'c h cc cpp cxx hh hpp hxx m mm cu ino glsl hlsl zig v sv': {
    comments: [SLASHES, BLOCK],
    literals: [/R"(?<raw>[^\s()\\]{0,16})\([\s\S]*?\)\k<raw>"/, DOUBLE, CHARACTER],
  },
  'java groovy gradle jenkinsfile proto sol prisma': { comments: [SLASHES, BLOCK], literals: [TRIPLE, DOUBLE, SINGLE] },
  cs: { comments: [SLASHES, BLOCK], literals: [/@\$?"(?:[^"]|"")*"/, RAW_TRIPLE, DOUBLE, CHARACTER] },
  'kt kts scala sc sbt': { comments: [SLASHES], nested: NESTED_BLOCK, literals: [RAW_TRIPLE, DOUBLE, CHARACTER] },
  'swift dart': {
    comments: [SLASHES],
    nested: NESTED_BLOCK,
    literals: [/(?<raw>#+)"[\s\S]*?"\k<raw>/, TRIPLE, /\br'[^'\n]*'|\br"[^"\n]*"/, DOUBLE, SINGLE],
  },
  go: { comments: [SLASHES, BLOCK], literals: [/`[^`]*`/, DOUBLE, CHARACTER] },
  rs: {
    comments: [SLASHES],
    nested: NESTED_BLOCK,
    literals: [/\b[bc]?r(?<raw>#*)"[\s\S]*?"\k<raw>/, LONG_DOUBLE, CHARACTER],
  },
  php: {
    comments: [/(?:\/\/|#(?!\[)).*?(?=\?>|$)/, BLOCK],
    literals: [
      /(?:(?<![\s\S])(?!<\?)|\?>)[\s\S]*?(?:<\?|(?![\s\S]))/,
      /<<<[ \t]*["']?(?<tag>\w+)\b[\s\S]*?^[ \t]*\k<tag>\b/,
      LONG_DOUBLE,
      LONG_SINGLE,
    ],
  },
  css: { comments: [BLOCK], literals: [DOUBLE, SINGLE, CSS_URL] },
  'scss sass less styl': SCSS,
  'py pyi pyx python bzl bazel star gd ex exs graphql gql nim': {
    comments: [HASH],
    literals: [TRIPLE, DOUBLE, SINGLE],
  },
  jl: { comments: [/#(?!=).*/], nested: /(#=)|=#/g, literals: [TRIPLE, LONG_DOUBLE, CHARACTER] },
  'r cmake cmakelists.txt': { comments: [HASH], literals: [LONG_DOUBLE, SINGLE] },
  toml: { comments: [HASH], literals: [/'''[\s\S]*?'''/, TRIPLE, DOUBLE, /'[^'\n]*'/] },
  'rb rake gemspec ruby gemfile rakefile cr pl pm perl': {
    comments: [/#(?!\{).*/, /^=(?:begin|pod|head\d)\b[\s\S]*?^=(?:end|cut)\b/],
    literals: [
      /\$[#"']/,
      /<<[-~]?["']?(?<tag>[A-Z_]+)\b.*\r?\n[\s\S]*?^[ \t]*\k<tag>\r?$/,
      /(?:%[qQwWir]|\bq[qwr]?)(?:\([^)]*\)|\[[^\]]*\]|\{[^}]*\})/,
      /"(?:#\{[^{}\n]*\}|#(?!\{[^{}\n]*\})|\\[\s\S]|[^"\\#])*"/,
      LONG_SINGLE,
      REGEX,
    ],
  },
  'sh bash zsh ksh dash fish bats': {
    comments: [/(?<![^\s;&|(])#.*/],
    literals: [
      ESCAPE,
      /\(\([^\n#]*?\)\)/, // arithmetic, where << opens no here-document
      HEREDOC,
      /\$\{[^}\n]*\}/,
      new RegExp(`\\$${LONG_SINGLE.source}`),
      /"(?:\$\([^()\n]*\)|\$(?!\([^()\n]*\))|\\[\s\S]|[^"\\$])*"/,
      RAW_SINGLE,
    ],
  },
  'ps1 psm1 pwsh': { comments: [/<#[\s\S]*?#>/, HASH_AFTER_SPACE], literals: [/"(?:`[\s\S]|[^"`])*"/, RAW_SINGLE] },
  'yml yaml mk makefile gnumakefile dockerfile containerfile justfile conf properties gitignore awk': {
    comments: [HASH_AFTER_SPACE],
    literals: [DOUBLE, QUOTED],
  },
  'ini cfg editorconfig': { comments: [/(?<!\S)[#;].*/], literals: [DOUBLE] },
  'tf tfvars hcl': { comments: [HASH, SLASHES, BLOCK], literals: [HEREDOC, DOUBLE] },
  nix: { comments: [HASH, BLOCK], literals: [/''[\s\S]*?''(?![$'\\])/, LONG_DOUBLE] },
  'sql psql': { comments: [DASHES, BLOCK], literals: [RAW_SINGLE, /"[^"\n]*"/, /`[^`\n]*`/] },
  'lua luau': {
    comments: [/--\[(?<level>=*)\[[\s\S]*?\]\k<level>\]/, DASHES],
    literals: [/\[(?<raw>=*)\[[\s\S]*?(?:\]\k<raw>\]|(?![\s\S]))/, DOUBLE, SINGLE],
  },
  'hs elm purs': { comments: [DASHES], nested: /(\{-)|-\}/g, literals: [RAW_TRIPLE, DOUBLE, CHARACTER] },
  'ml mli': { comments: [], nested: /(\(\*)|\*\)/g, literals: [LONG_DOUBLE, CHARACTER] },
  'fs fsi fsx': { comments: [SLASHES], nested: /(\(\*(?!\)))|\*\)/g, literals: [RAW_TRIPLE, LONG_DOUBLE, CHARACTER] },
  'clj cljs cljc edn lisp el scm rkt': { comments: [/;.*/], literals: [ESCAPE, LONG_DOUBLE] },
  'erl hrl': { comments: [/%.*/], literals: [/\$\\?./, LONG_DOUBLE, SINGLE] },
  'tex sty': { comments: [/%.*/], literals: [ESCAPE] },
  'html htm vue svelte astro xml xsl xaml csproj erb ejs hbs njk jinja j2 twig': {
    comments: [MARKUP, /\{#\s[\s\S]*?#\}/, /\{\{![\s\S]*?\}\}/, /<%#[\s\S]*?%>/],
    literals: [/<!\[CDATA\[[\s\S]*?\]\]>/, /="[^"\n]*"/],
    elements: true,
  },
  'md markdown mdx': {
    comments: [MARKUP, /\{\/\*[\s\S]*?\*\/\}/],
    literals: [
      /^[ \t>]*(?<fence>`{3,}(?!.*`)|~{3,})[\s\S]*?(?:^[ \t>]*\k<fence>|(?![\s\S]))/,
      /(?<!`)(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`)/,
    ],
  },
};

const BY_NAME = new Map(
  Object.entries(LANGUAGES).flatMap(([names, syntax]) => names.split(' ').map((name) => [name, syntax] as const)),
);

export function syntaxOf(path: string, text: string): Syntax | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  const byName = BY_NAME.get(name.slice(name.lastIndexOf('.') + 1)) ?? BY_NAME.get(name);
  if (byName) return byName;
  if (name.startsWith('dockerfile.')) return BY_NAME.get('dockerfile');
  return BY_NAME.get(/^#! ?\S*\/(?:env +(?:-\S+ +)*)?([a-z]+)/.exec(text)?.[1] ?? '');
}
