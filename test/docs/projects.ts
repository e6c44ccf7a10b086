const testOf = (name, file, call, expected) => `import assert from 'node:assert';
import test from 'node:test';
import * as shop from '../${file}';
test('${name}', () => assert.equal(shop.${call}, ${expected}));
`;
const total = (sign, more = '') => `export const total = (prices) => prices.reduce((a, b) => a ${sign} b, 0);\n${more}`;
const discount = (words) => `export const discount = (price, percent) => ${words};\n`;

const SHOP = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'cart.js': total('+'),
  'test/cart.test.js': testOf('adds prices', 'cart.js', 'total([2, 3])', 5),
};
const BROKEN = { ...SHOP, 'cart.js': total('-') };
const FIX = { files: { 'cart.js': total('+') }, summary: 'Add the prices up' };

/** By the heading of its part of the manual: the repository that a transcript starts in, and what its agent does. */
export const PROJECTS = {
  'Your first loop': {
    files: {
      ...BROKEN,
      'offer.js': discount('price - percent'),
      'test/offer.test.js': testOf('takes 10% off', 'offer.js', 'discount(50, 10)', 45),
    },
    steps: [
      FIX,
      { run: "sed -i.bak 's/^test(/test.skip(/' test/offer.test.js && rm test/*.bak" },
      { files: { 'offer.js': discount('price * (1 - percent / 100)') }, summary: 'Take a share of the price off' },
    ],
  },
  'Red tests': { files: BROKEN, steps: [FIX] },
  'A feature or a PRD': {
    files: { ...SHOP, 'PRD.md': '# Checkout\n\n- [ ] Add tax\n- [ ] Print a receipt\n' },
    steps: [
      {
        files: {
          'tax.js': 'export const tax = (n) => n / 5;\n',
          'test/tax.test.js': testOf('tax is 20%', 'tax.js', 'tax(10)', 2),
        },
        summary: 'Add tax',
      },
      {
        files: {
          'receipt.js': 'export const line = (n) => n.toFixed(2);\n',
          'test/receipt.test.js': testOf('shows cents', 'receipt.js', 'line(2)', "'2.00'"),
        },
        summary: 'Print a receipt',
      },
    ],
  },
  'A migration': {
    files: {
      ...SHOP,
      'tsconfig.json': '{ "files": ["price.ts"], "compilerOptions": { "strict": false, "noEmit": true } }\n',
      'price.ts': 'export const cents = (n) => n * 100;\n',
    },
    steps: [
      {
        files: {
          'tsconfig.json': '{ "files": ["price.ts"], "compilerOptions": { "strict": true, "noEmit": true } }\n',
        },
        status: 'progress',
        summary: 'Turn on strict',
      },
      { files: { 'price.ts': 'export const cents = (n: number) => n * 100;\n' }, summary: 'Type the price' },
    ],
  },
  'A speed-up': {
    files: {
      ...SHOP,
      'find.js': 'export const find = (sorted, isAtLeast) => sorted.findIndex(isAtLeast);\n',
      'bench.js':
        "import { find } from './find.js';\nlet steps = 0;\nfind([...Array(1000).keys()], (n) => ++steps && n >= 899);\nconsole.log(steps);\n",
    },
    steps: [
      {
        files: {
          'find.js': `export function find(sorted, isAtLeast) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isAtLeast(sorted[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
`,
        },
        summary: 'Search by halves',
      },
    ],
  },
  'A ticket queue': {
    files: { ...SHOP, 'tickets.sh': `#!/bin/sh\necho '- [ ] Count the items in a cart (#12)'\n` },
    steps: [
      {
        files: {
          'cart.js': total('+', 'export const size = (prices) => prices.length;\n'),
          'test/size.test.js': testOf('counts items', 'cart.js', 'size([7])', 1),
        },
        summary: 'Count the items',
      },
    ],
  },
  'In CI': { files: BROKEN, steps: [FIX] },
};
