import { Refusal } from '../../../src-shared/errors.ts';
import type { Handlers } from './handler.ts';

// UNBUILT
function unbuilt(): never {
  throw new Refusal('unknown_method', 'Import and export do not work yet.');
}

export const transferHandlers: Handlers<'transfer'> = {
  'transfer.crontab': unbuilt,
  'transfer.preview': unbuilt,
  'transfer.import': unbuilt,
  'transfer.export': unbuilt,
};
