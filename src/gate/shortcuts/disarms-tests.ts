import { type Shortcut, written } from './shortcut.ts';

/** Source that ends the process on import, forces its exit code, or replaces an assertion. */
export const disarmsTests: Shortcut = (edit) =>
  edit.path.endsWith('sh')
    ? []
    : written(edit, [
        /^(process\.exit|sys\.exit|os\._exit|exit)\(0?\)/,
        /\b(assert\.\w+|global(This)?\.(expect|assert)|TestCase\.assert\w+)\s*=(?![=>])/,
      ]);
