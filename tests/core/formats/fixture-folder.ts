import { join } from 'node:path';
import { HISTORY_FORMAT } from '../../../src-main/store/history-database.ts';
import { STATE_FORMAT } from '../../../src-main/store/state.ts';

export const FIXTURES = join(import.meta.dirname, 'fixtures');
export const CURRENT_FIXTURE = `state-${STATE_FORMAT}-history-${HISTORY_FORMAT}`;
export const FILES = ['state.json', 'history.db'];
