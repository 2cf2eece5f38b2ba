import { Refusal } from '../../../src-shared/errors.ts';
import { METHODS, type Result } from '../../../src-shared/protocol.ts';
import type { Schedule } from '../../../src-shared/schedule.ts';
import { allAtOnce } from '../../host/steps.ts';
import { previewRoutine } from '../../routines/preview.ts';
import { parseInstant } from '../../schedule/instants.ts';
import { parsePhrase } from '../../schedule/phrases/parse-phrase.ts';
import { openZones } from '../../schedule/zones.ts';

export interface PreviewOptions {
  tz?: string;
  count: number;
  after?: string;
}

export type Preview = Result<'routines.preview'> & { schedule: Schedule; timeZone: string };

/** What `routines.parse` and `routines.preview` would answer, worked out in this process. */
export function previewOffline(when: string | object, options: PreviewOptions, now: number): Preview {
  const zones = openZones();
  const usual = options.tz === undefined ? undefined : zones.get(options.tz);
  const phrase = typeof when === 'string' ? parsePhrase(when, { zones, zone: usual, now }) : undefined;
  const zone = phrase?.zone ?? usual ?? zones.get(undefined);

  const params = METHODS['routines.preview'].params.safeParse({
    schedule: phrase?.schedule ?? when,
    count: options.count,
  });
  if (!params.success) {
    const problems = params.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw new Refusal('invalid_params', problems.join('\n'));
  }
  const { schedule } = params.data;
  const after = options.after === undefined ? now : parseInstant(options.after, zone, 'after');
  return { schedule, timeZone: zone.name, ...allAtOnce(previewRoutine(params.data, zone, after)) };
}
