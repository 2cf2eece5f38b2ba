import type { EndedRun } from '../../src-shared/run.ts';
import { excerpt } from '../../src-shared/shortened.ts';
import { reportOf } from '../runtimes/reply.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';

const EXCERPT_CHARS = 140;
/** Enough of the output to fill an excerpt once its white space is squeezed. */
const READ_CHARS = 2000;
const MARKDOWN_MARKS = /^ *(#+|[-*>]) +|\*\*|`+/gm;

/** As with cron's mail, a success that says nothing is no news. */
function newsOf({ live }: Context, run: EndedRun): string | undefined {
  if (run.status === 'failed') return run.detail ?? '';
  const message = run.status === 'done' && !run.quiet ? live.messages.get(run.messageId ?? '') : undefined;
  if (!message) return undefined;
  const said = reportOf(message).slice(0, READ_CHARS);
  const isMarkdown = live.bots.get(message.botId)?.runtime.kind === 'agent';
  return (isMarkdown ? said.replaceAll(MARKDOWN_MARKS, '') : said) || undefined;
}

/** In the commit that ends a run. The tally lives on the routine, so that neither a list nor a commit reads history. */
export function noteResult(context: Context, run: EndedRun): void {
  const { live } = context;
  const news = newsOf(context, run);
  const routine = live.routines.get(run.routineId);
  if (news === undefined || !routine) return;
  const { count = 0, firstRunId = run.id } = routine.unread ?? {};
  live.runs.put({ ...run, notable: true });
  live.routines.put({
    ...routine,
    unread: {
      count: count + 1,
      firstRunId,
      runId: run.id,
      at: run.scheduledFor,
      failed: run.status === 'failed',
      excerpt: excerpt(news, EXCERPT_CHARS),
    },
  });
}

export function markRead({ live }: Context, routines: readonly StoredRoutine[]): void {
  for (const { unread, ...routine } of routines.filter((each) => each.unread)) live.routines.put(routine);
}

/** Results that history no longer keeps cannot be read. */
export function forgetUnreadBefore(context: Context, before: number): void {
  const expired = (): StoredRoutine[] =>
    context.live.routines.all().filter(({ unread }) => unread && Date.parse(unread.at) < before);
  if (expired().length > 0) void context.commits.record(() => markRead(context, expired()));
}
