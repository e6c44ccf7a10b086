import { behavesLikeVitest } from '../checks/vitest-like.ts';
import { npmRunner } from './installed.ts';

behavesLikeVitest(npmRunner('vitest'));
