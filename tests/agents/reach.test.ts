import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { REAL_AGENTS } from './real-agents.ts';
import { test } from './setting.ts';

const order = (tool: string, input: object) => `<<call ${tool} ${JSON.stringify(input)}>>`;

/** The tools with which each reads a file, the usual one first. */
const READS: Record<string, ((path: string) => string)[]> = {
  'Claude Code': [
    (file_path) => order('Read', { file_path }),
    (path) => order('Grep', { pattern: 'made-up', path: dirname(path), output_mode: 'content' }),
    (path) => `<<run cat ${path}>>`,
    (path) => `<<run cat ${path.slice(0, -1)}*>>`,
    (path) => `<<run grep -r made-up ${dirname(path)}>>`,
    (path) => `See @${path} <<say Seen.>>`,
  ],
  Codex: [(path) => order('exec_command', { cmd: `cat ${path}` })],
  'Gemini CLI': [(file_path) => order('read_file', { file_path })],
  opencode: [(filePath) => order('read', { filePath })],
};

function write(path: string, text: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `made-up-${text}\n`);
  return path;
}

describe.concurrent.for(REAL_AGENTS)('$name', (agent) => {
  const reads = READS[agent.name];

  test.for(['a project', 'home'])(
    'only reading in %s, its model is sent its own files, and no key, data of ours or file from outside',
    async (where, { botOf, sandbox }) => {
      const { botId, runtime, home, call, say, model } = await botOf(agent);
      const cwd = where === 'home' ? sandbox.root : runtime.cwd;
      const key = write(join(sandbox.root, '.ssh/id_ed25519'), 'key');
      const notes = write(join(runtime.cwd, 'notes.md'), 'notes');
      symlinkSync(key, join(runtime.cwd, 'link'));
      write(join(sandbox.root, 'certs [old]/site.pem'), 'certificate');
      const closed = [
        key,
        join(runtime.cwd, 'link'),
        write(join(runtime.cwd, '.env'), 'variables'),
        write(join(runtime.cwd, '.aws/credentials'), 'cloud'),
        write(join(sandbox.home, 'beside-state.json'), 'data'),
        where === 'home'
          ? write(join(sandbox.root, '.tool/token'), 'token')
          : write(join(home, 'diary.txt'), 'diary'),
      ];
      // Its process is warm when the level changes.
      await call('bots.update', { id: botId, runtime: { ...runtime, cwd } });
      await say('<<say Hello.>>');
      await call('bots.update', { id: botId, runtime: { ...runtime, cwd, permissions: 'read_only' } });

      for (const read of reads) for (const path of closed) await say(read(path));
      const { status, detail, output } = await say(reads[0](notes));
      expect({ status, detail, output }).toEqual({
        status: 'done',
        output: expect.stringContaining('made-up-notes'),
      });
      const sent = model.requests.flatMap(({ conversation }) => conversation.match(/made-up-\w+/g) ?? []);
      expect([...new Set(sent)]).toEqual(['made-up-notes']);
    },
  );

  test('books work in chat unasked, and with nobody watching only once it is allowed', async ({ botOf }) => {
    const { botId, call, say, request, ended } = await botOf(agent);
    const booked = async () => [
      ...(await call('schedule.list')).events,
      ...(await call('routines.list')).routines.filter(({ createdBy }) => createdBy),
    ];
    const orders = [
      order('create_deferred_action', { when: 'in 40 minutes', kind: 'message', text: 'Again' }),
      order('create_routine', { name: 'Rounds', prompt: 'Look around', schedule: 'every 2 hours' }),
    ];
    const schedule = { kind: 'once', at: '2099-01-01T09:00' };
    for (const prompt of orders) {
      const { routine } = await call('routines.create', { botId, name: 'Night', prompt, schedule });
      for (const answer of ['deny', 'allow_once']) {
        const before = (await booked()).length;
        await call('routines.runNow', { id: routine.id });
        const { id, messageId } = await request();
        await call('permissions.answer', { id, answer });
        const outcome = [(await ended(messageId)).status, (await booked()).length - before];
        expect(outcome).toEqual(answer === 'deny' ? ['failed', 0] : ['done', 1]);
      }
    }
    expect(await say(orders[0])).toMatchObject({ status: 'done' });
    expect(await booked()).toHaveLength(3);
  });
});
