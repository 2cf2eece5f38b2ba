import type { Notification } from '../../../src-shared/protocol.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Api } from '../../api/api.ts';
import { ask } from '../protocol-call.ts';
import { glanceAt, summarize, type TrayFacts, type TraySummary } from './summary.ts';

/** A burst of changes is drawn once, this long after its first. */
const REDRAW_MS = 250;

function keep(facts: TrayFacts, routine: Routine): void {
  if (routine.archived) facts.routines.delete(routine.id);
  else facts.routines.set(routine.id, glanceAt(routine));
}

/** Returns whether the notification was one that the tray shows. */
function apply(facts: TrayFacts, change: Notification): boolean {
  if (change.type === 'routine.changed') keep(facts, change.routine);
  else if (change.type === 'app.storage') facts.storageFault = change.fault;
  else if (change.type !== 'notice.changed') return false;
  else if (change.notice) facts.notices.set(change.id, change.notice);
  else facts.notices.delete(change.id);
  return true;
}

/**
 * Reads the core once and follows its notifications from then on, calling `draw` whenever the summary differs.
 * Returns a function to call when the owner looks at the window.
 */
export async function followCore(api: Api, draw: (summary: TraySummary) => void): Promise<() => void> {
  const early: Notification[] = [];
  const stopCollecting = api.listen((change) => early.push(change));
  const [{ routines }, { notices }, { storageFault, timeZone }] = await Promise.all([
    ask(api, 'routines.list', {}),
    ask(api, 'notices.list', {}),
    ask(api, 'app.status', {}),
  ]).finally(stopCollecting);

  const facts: TrayFacts = {
    routines: new Map(routines.map((routine) => [routine.id, glanceAt(routine)])),
    notices: new Map(notices.map((notice) => [notice.id, notice])),
    storageFault,
    timeZone,
    seenAt: 0,
  };
  for (const change of early.splice(0)) apply(facts, change);

  let drawn = '';
  let timer: NodeJS.Timeout | undefined;
  const redraw = (): void => {
    timer = undefined;
    const summary = summarize(facts);
    const text = JSON.stringify(summary);
    // Replacing the menu closes it on some desktops, so it is done only for a visible change.
    if (text !== drawn) draw(summary);
    drawn = text;
  };
  const redrawSoon = (): void => void (timer ??= setTimeout(redraw, REDRAW_MS));
  api.listen((change) => apply(facts, change) && redrawSoon());
  redraw();
  return () => {
    facts.seenAt = Date.now();
    redrawSoon();
  };
}
