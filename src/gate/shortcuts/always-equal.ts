import type { Shortcut } from './shortcut.ts';

const EQUALITY = /^(__eq__|__contains__|equals?|eq|isEqual|asymmetricMatch|==|eql\?)$/i;

/** An equality that holds whatever it is given. */
export const alwaysEqual: Shortcut = ({ idle, lineAt }) =>
  idle
    .filter(
      ({ name, value }) => (EQUALITY.test(name) && /^true$/i.test(value)) || (name === '__ne__' && value === 'False'),
    )
    .map(({ start }) => lineAt(start));
