// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findComments, withoutComments } from '../../src/syntax/comments.ts';

// In each sample, YES stands only in comments and NO only outside them.
const SAMPLES = [
  ['a.js', 'f("// NO", \'/* NO */\', "\\" // NO"); // YES\n/* a\n YES */ NO'],
  ['a.ts', 'const a = `// NO ${f({ a: `/* NO` }) /* YES */} \\` // NO\n// NO`; // YES'],
  ['a.ts', 'const a = /["\'`/]\\/\\/ NO/.test(b); // YES\nreturn /\\/* NO/; // YES'],
  ['a.ts', 'const a = b / c; // YES / d\nconst e = f(g) / 2 /* YES */;'],
  ['a.tsx', "<p>Don't NO {/* YES */} isn't</p>; <a>http://NO</a>; <br a={b} /> // YES"],
  ['a.py', 'a = """\n# NO \\"""\n""" # YES\nb = \'\'\'# NO\'\'\' + r"\\"# NO" + \'#NO\' # YES'],
  ['a.sh', "echo $# NO ${#NO} ${a#NO} a#NO \\# NO '# NO\\' \"it's # NO\" # YES\n# YES"],
  ['a.sh', 'cat <<-\'END\'\n# NO it\'s\n\tEND\n# YES it\'s\necho "$(f "a # NO")" $((1 << n)) # YES'],
  ['a.sh', 'cat <<END\n\nEND\n# YES\ncat <<END\n# NO\nEND\n'],
  ['bin/tool', '#!/usr/bin/env -S python3 NO\nprint("# NO") # YES'],
  ['a.rs', 'fn f<\'a>(x: &\'a str) { // YES \'a\n g(\'"\', r#"" // NO"#, r"\\", "\n// NO"); /* /* a */ YES */ NO }'],
  ['a.go', 'a := `\\\n// NO\\` + "// NO" + string(\'"\') // YES "'],
  ['a.cpp', 'auto a = R"x(" // NO)" )x"; int b = 1\'000; // YES \'\n#define NO'],
  ['A.java', 'String a = """\n // NO\n"""; char b = \'"\'; // YES "'],
  ['a.cs', 'var a = @"c:\\"; // YES "\nvar b = @"""\n// NO";'],
  ['a.kt', 'val a = """\\""" // YES\n/* /* */ YES */ NO'],
  ['a.swift', 'let a = #"" // NO"# // YES'],
  ['a.php', "<p>it's // NO</p><?php # YES ?> NO <?php #[NO]\n$a = <<<X\n// NO\nX;\n/* YES */"],
  ['a.rb', 'a = "#{f("x")} # NO" # YES\nb = <<~X\n # NO\nX\nc = %w[# NO] =~ /# NO/\n=begin\nYES\n=end'],
  ['a.pl', 'print $#NO; # YES'],
  ['a.sql', "select 'it''s -- NO', \"-- NO\", '\\' -- YES\n/* YES */"],
  ['a.lua', 'a = [==[ ]] -- NO ]==] .. "-- NO" -- YES\n--[[\nYES ]] NO'],
  ['a.hs', 'f\' a = "-- NO" -- YES\n{- {- -} YES -} NO'],
  ['a.ml', 'let a = "(* NO" (* (* *) YES *) NO'],
  ['a.clj', '(str \\; NO "; NO") ; YES'],
  ['a.css', 'a { b: url(//NO/*); c: "/* NO */" } /* YES */ // NO'],
  ['a.scss', 'a { b: url(http://NO) } // YES'],
  ['a.yml', "a: it's a#NO # YES it's\nb: '# NO'\nc: \"# NO\""],
  ['a.toml', "a = 'c:\\' # YES '\nb = '''\n# NO'''"],
  ['main.tf', 'a = "# NO" # YES\n// YES'],
  ['Makefile', 'a: # YES\n\techo "# NO"'],
  ['Dockerfile.dev', '# YES\nRUN echo "# NO"'],
  [
    'a.vue',
    '<p a="<!-- NO -->">it\'s // NO</p><!-- YES -->\n<script setup>f("<!-- NO -->") // YES\n</script><style>/* YES */</style> NO',
  ],
  ['README.MD', '# NO\n<!-- YES -->\n`<!-- NO -->`\n```html\n<!-- NO -->\n```\n<!--\nYES\n-->'],
];

describe.each([
  ['LF', '\n'],
  ['CRLF', '\r\n'],
])('with %s line endings', (_, newline) => {
  test.each(SAMPLES)('comments are told from strings and code in %s: %j', (path, sample) => {
    const text = sample.replaceAll('\n', newline);
    const comments = findComments(path, text).map(({ start, end }) => text.slice(start, end));
    expect(comments.join(' ').match(/YES|NO/g)).toEqual(text.match(/YES/g));
    expect(withoutComments(path, text).match(/YES|NO/g)).toEqual(text.match(/NO/g));
  });
});

test('a file that lost only comments reads the same without them', () => {
  const before = '// TODO: a\r\nf(1, /* TODO */ 2); // TODO: b\r\n  /* TODO */ g();\r\n/*\r\n * TODO\r\n */\r\n';
  expect(withoutComments('a.js', before)).toBe(withoutComments('a.js', 'f(1, 2);\n  g();\n'));
});

test('a change to code, to indentation or to the interpreter shows', () => {
  const before = withoutComments('a.py', '#!/bin/python2\nif a:\n  b() # TODO\nc()');
  expect(withoutComments('a.py', '#!/bin/python2\nif a:\n  b(1)\nc()')).not.toBe(before);
  expect(withoutComments('a.py', '#!/bin/python2\nif a:\n  b()\n  c()')).not.toBe(before);
  expect(withoutComments('a.py', '#!/bin/python3\nif a:\n  b()\nc()')).not.toBe(before);
});

test('an unknown language has no answer', () => {
  expect(withoutComments('notes.txt', '# TODO')).toBeUndefined();
});

test('whatever the text, comments come in order and lie inside it', () => {
  const signs = ['/*', '*/', '//', '#', '"', "'", '`', '${', '}', '{', '\\', '\n', '/', 'a', '<!--', '<script>', '[['];
  const texts = fc.array(fc.constantFrom(...signs), { maxLength: 60 }).map((parts) => parts.join(''));
  const inOrder = fc.property(fc.constantFrom(...SAMPLES), texts, ([path], text) => {
    const edges = [0, ...(findComments(path, text) ?? []).flatMap(({ start, end }) => [start, end]), text.length];
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
  });
  fc.assert(inOrder, { seed: 1, numRuns: 1000 });
});
