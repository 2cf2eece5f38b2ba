import { unwrap } from '../../src-shared/errors.ts';
import type { Message } from '../../src-shared/message.ts';
import type { ReadPage } from '../../src-shared/output.ts';
import type { Run } from '../../src-shared/run.ts';
import { call, on } from '../protocol/call.ts';
import type { Source } from '../protocol/live.ts';

const RUNS_PER_PAGE = 500;

/** By id, which is the order that the pages come in. */
export function newestRunFirst(a: Run, b: Run): number {
  return a.id < b.id ? 1 : -1;
}

export function runsOf(id: string): Source<Run> {
  return {
    pageSize: RUNS_PER_PAGE,
    listen: (report) => on('routine.run', ({ run }) => run.routineId === id && report(run.id, run)),
    fetch: async (page) => unwrap(await call('routines.runs', { id, ...page })).runs,
  };
}

export function oneRun(runId: string): Source<Run> {
  return {
    listen: (report) => on('routine.run', ({ run }) => run.id === runId && report(runId, run)),
    fetch: async () => [unwrap(await call('routines.getRun', { runId })).run],
  };
}

export const readPage: ReadPage = async (params) => unwrap(await call('messages.output', params));

/** With an empty id, as for a run that has no message yet, it holds nothing. */
export function oneMessage(id: string): Source<Message> {
  return {
    listen: (report) => on('message.changed', ({ message }) => message.id === id && report(id, message)),
    fetch: async () => (id ? [unwrap(await call('messages.get', { id })).message] : []),
  };
}
