import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { DAY, startWorld } from '../support/world.ts';
import { CURRENT_FIXTURE, FILES, FIXTURES } from './fixture-folder.ts';

async function open(fixture: string) {
  const { now, replies } = JSON.parse(readFileSync(join(FIXTURES, fixture, 'expected.json'), 'utf8'));
  const world = await startWorld(now, ({ home }) => {
    for (const file of FILES) copyFileSync(join(FIXTURES, fixture, file), join(home, file));
  });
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
    const backup = (await world.call('routines.list')).routines.find(({ name }) => name === 'Backup');
    await world.pass(DAY);
    expect((await world.runs(backup)).at(-1)).toMatchObject({
      scheduledFor: backup.nextRunAt,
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
