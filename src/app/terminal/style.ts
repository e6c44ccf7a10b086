type Paint = (text: string) => string;

function paint(on: number, off: number): Paint {
  return (text) => (process.stdout.isTTY && !process.env.NO_COLOR ? `\x1b[${on}m${text}\x1b[${off}m` : text);
}

export const bold: Paint = paint(1, 22);
export const dim: Paint = paint(2, 22);
export const red: Paint = paint(31, 39);
export const green: Paint = paint(32, 39);
export const yellow: Paint = paint(33, 39);
export const cyan: Paint = paint(36, 39);

export function tick(passed: boolean | null | undefined): string {
  if (passed === null || passed === undefined) return dim('·');
  return passed ? green('✓') : red('✗');
}
