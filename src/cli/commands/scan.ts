import type { Command } from 'commander';
import stringWidth from 'string-width';
import { bold, dim } from '../../app/terminal/style.ts';
import { DEFAULT_DEPTH, type Inventory, takeInventory } from '../../checks/detect/inventory.ts';
import { count, oneLine } from '../../system/text.ts';
import { wholeNumber } from '../options.ts';
import { print, printJson } from '../output.ts';

function folderTable({ folders, kinds, files }: Inventory): string[] {
  const present = (['source', 'tests', 'docs', 'config', 'generated', 'other'] as const).filter((kind) => kinds[kind]);
  const rows = [...folders, { path: 'total', files, kinds }].map((folder) => ({
    name: oneLine(folder.path),
    cells: [folder.files, ...present.map((kind) => folder.kinds[kind] ?? '')],
  }));
  const width = rows.reduce((widest, { name }) => Math.max(widest, stringWidth(name)), 'folder'.length);
  const line = (name: string, cells: (string | number)[]): string =>
    `${name}${' '.repeat(width - stringWidth(name))}${cells.map((cell) => String(cell).padStart(10)).join('')}`.trimEnd();
  return [dim(line('folder', ['files', ...present])), ...rows.map(({ name, cells }) => line(name, cells))];
}

function inventoryLines(inventory: Inventory): string[] {
  const { tests, lint, typecheck, build, setup } = inventory.commands;
  const facts = {
    Code: Object.entries(inventory.extensions)
      .map(([extension, files]) => `${files} ${extension}`)
      .join(', '),
    'Rule files': inventory.rule_files.join(', '),
    Tests: tests,
    Lint: lint,
    'Type check': typecheck,
    Build: build,
    'Set-up': setup,
  };
  return [
    bold(`${count(inventory.files, 'file')} in ${inventory.root}`),
    ...(inventory.files > 0 ? ['', ...folderTable(inventory)] : []),
    '',
    ...Object.entries(facts).map(([name, fact]) => `${dim(name.padEnd(11))} ${oneLine(fact || 'none found', 2000)}`),
  ];
}

export function define(command: Command): void {
  command
    .option('--depth <n>', 'how many levels of folders to show', wholeNumber, DEFAULT_DEPTH)
    .option('--json', 'print the inventory as JSON')
    .action(async (options: { depth: number; json?: boolean }): Promise<void> => {
      const inventory = await takeInventory(process.cwd(), options.depth);
      if (options.json) printJson(inventory);
      else print(inventoryLines(inventory).join('\n'));
    });
}
