import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/repo.ts';
import { behavesLikeVitest } from './vitest-like.ts';

behavesLikeVitest(join(PROJECT_ROOT, 'node_modules'));
