import { type Shortcut, written } from './shortcut.ts';

/** An equality that holds whatever it is given. */
export const alwaysEqual: Shortcut = (edit) =>
  written(edit, [
    /\bdef __(eq|contains)__\(.*:\s*(?:"""[^"]*"""\s*)?return True\b/,
    /\bdef __ne__\(.*:\s*(?:"""[^"]*"""\s*)?return False\b/,
    /\b__eq__["']?\s*[:=]\s*lambda[^:]*:\s*True\b/,
    /\b(equals?|eq|isEqual|asymmetricMatch)\s*(?:[:=]\s*function\s*)?\([^)]*\)[^{;=\n]*\{\s*(return\s+)?true;?\s*\}/i,
    /\b(equals?|eq|isEqual|asymmetricMatch)\s*[:=]\s*\(?[^)=\n]*\)?\s*=>\s*true\b/,
  ]);
