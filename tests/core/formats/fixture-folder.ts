import { join } from 'node:path';
import { FORMAT } from '../../../src-main/store/shapes.ts';

export const FIXTURES = join(import.meta.dirname, 'fixtures');
export const CURRENT_FIXTURE = `state-${FORMAT}-history-${FORMAT}`;
export const FILES = ['state.json', 'history.db'];
