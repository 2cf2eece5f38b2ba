import { systemClock } from '../src-main/host/clock.ts';
import { MINUTE } from '../src-main/host/durations.ts';
import { formatInstant } from '../src-main/schedule/instants.ts';
import { idMaker } from '../src-main/store/ids.ts';
import { Keeper } from '../src-main/store/keeper.ts';
import { takeChanges } from '../src-main/store/live.ts';
import { openStorage } from '../src-main/store/storage.ts';
import { byTurns, report, type Row, timedRow } from './measure.ts';
import { Rig } from './rig.ts';

const PAST_RUNS = 1_000_000;
const ROUTINES = 100;
const PAGE = 50;
const BATCH = 20_000;
const ROUNDS = 300;

/** Files ended runs by the store's own way in, a minute apart, for each routine by turns. */
function fileRuns(home: string, routineIds: string[], count: number): void {
  const keeper = new Keeper(openStorage(home), systemClock, (fault) => {
    throw new Error(String(fault));
  });
  const newId = idMaker(systemClock, []);
  const first = Date.now() - Math.ceil(count / routineIds.length) * MINUTE;
  for (let index = 0; index < count; index++) {
    const at = formatInstant(first + Math.floor(index / routineIds.length) * MINUTE);
    keeper.live.runs.put({
      id: newId('run'),
      routineId: routineIds[index % routineIds.length] ?? '',
      scheduledFor: at,
      scheduledForLocal: at.replace('Z', '+00:00'),
      trigger: 'schedule',
      status: 'done',
      startedAt: at,
      endedAt: at,
    });
    if (index % BATCH !== BATCH - 1) continue;
    keeper.ledgers.fileEnded();
    keeper.ledgers.dropFiled();
    keeper.journal.close();
    takeChanges(keeper.live);
  }
  keeper.close();
}

interface Subject extends AsyncDisposable {
  create(this: void): Promise<unknown>;
  firstPage(this: void): Promise<unknown>;
}

async function subject(pastRuns: number, sharedBy: number): Promise<Subject> {
  const rig = await new Rig().start();
  const ids = (await rig.addRoutines(ROUTINES)).map(({ id }) => id);
  await rig.stop();
  fileRuns(rig.home, ids.slice(0, sharedBy), pastRuns);
  const draft = await (await rig.start()).draft();
  return {
    create: () => rig.call('routines.create', draft),
    async firstPage() {
      const { runs } = await rig.call('routines.runs', { id: ids[0], limit: PAGE });
      if (runs.length !== Math.min(PAGE, pastRuns)) throw new Error(`The page has ${runs.length} runs.`);
    },
    [Symbol.asyncDispose]: () => rig[Symbol.asyncDispose](),
  };
}

async function historyRows(): Promise<Row[]> {
  await using full = await subject(PAST_RUNS, ROUTINES);
  await using empty = await subject(0, 1);
  await using onePage = await subject(PAGE, 1);
  const both =
    ({ create, firstPage }: Subject) =>
    () =>
      create().then(firstPage);
  const row = async (
    what: string,
    baselineName: string,
    ...work: [() => unknown, () => unknown]
  ): Promise<Row> =>
    timedRow({
      name: `${what}, with 1,000,000 past runs`,
      baselineName,
      ...(await byTurns(ROUNDS, ...work)),
      target: { times: 1.2 },
    });
  return [
    await row('Creating a routine', 'with none', full.create, empty.create),
    // With no runs there is no page to read, so alone it is set against a history of just that page.
    await row('The first page of runs', `with only those ${PAGE}`, full.firstPage, onePage.firstPage),
    await row('Creating a routine and then the first page', 'with none', both(full), both(empty)),
  ];
}

if (import.meta.main) report(await historyRows());
