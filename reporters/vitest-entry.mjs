// Vitest evaluates a reporter afresh; require() reaches the instance that the preload set up.
import { createRequire } from 'node:module';

export default createRequire(import.meta.url)('./vitest.cjs').Reporter;
