import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { DAY, startWorld } from '../support/world.ts';
import { copyFixture, CURRENT_FIXTURE, expectedOf, FIXTURES } from './fixture-folder.ts';

async function open(fixture: string) {
  const { now, replies } = expectedOf(fixture);
  const world = await startWorld(now, ({ home }) => copyFixture(fixture, home));
  return { world, replies };
}

function schemaOf({ home }) {
  using database = new DatabaseSync(join(home, 'history.db'), { readOnly: true });
  return database.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all();
}

test.each([...new Set([...readdirSync(FIXTURES), CURRENT_FIXTURE])])(
  'the data folder %s opens whole, and its routines carry on',
  async (fixture) => {
    const { world, replies } = await open(fixture);
    for (const { method, params, reply } of replies)
      expect(await world.call(method, params)).toMatchObject(reply);
    expect((await world.call('search.output', { query: 'things changed' })).hits).toHaveLength(1);

    world.finishAtOnce();
    const [daily] = (await world.call('routines.list')).routines;
    await world.pass(DAY);
    expect((await world.runs(daily)).at(-1)).toMatchObject({
      scheduledFor: daily.nextRunAt,
      status: 'done',
    });
  },
);

test.each(readdirSync(FIXTURES))(
  'the history of %s is brought to the schema of a new one',
  async (fixture) => {
    expect(schemaOf((await open(fixture)).world)).toEqual(schemaOf(await startWorld()));
  },
);
