import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { LIMITS } from '../../src-shared/limits.ts';
import { eventually, inSeconds, test } from './harness.ts';
import { lines } from './outcomes.ts';
import { addShellRoutine, shellRoutine } from './shell-routine.ts';
import { Wire } from './wire.ts';

const NC_LINE = `echo '{"type":"schedule.create","at":"'"$(date -u -d '+5 seconds' +%Y-%m-%dT%H:%M:%SZ)"'","action":"notifications.send","params":{"summary":"test"},"one_shot":true}' | nc -U $XDG_RUNTIME_DIR/routines.sock -w 2`;

const ALIVE = { settings: expect.any(Object) };

// `date -d` and the place of the data folder are Linux's.
test.runIf(process.platform === 'linux')(
  'one line through nc gives a notification at its time',
  async ({ sandbox }) => {
    const env = { ROUTINES_HOME: undefined, XDG_RUNTIME_DIR: sandbox.root };
    const daemon = await sandbox.startDaemon(env);
    const { id } = JSON.parse((await sandbox.shell(NC_LINE, env)).stdout.split('\n')[0]!);
    await daemon.prints('Notification: test');

    // As from cron, which sets no XDG_RUNTIME_DIR.
    const history = await sandbox.launch(['schedule.history'], { ROUTINES_HOME: undefined }).ended;
    const [firing] = JSON.parse(history.stdout).firings;
    expect(firing.eventId).toBe(id);
    expect(Date.parse(firing.firedAt)).toBeGreaterThanOrEqual(Date.parse(firing.at));
  },
);

describe('lines', () => {
  test('a BOM, CRLF, blank lines, a missing last newline and a half-close all get their replies', async ({
    sandbox,
    daemon: _,
  }) => {
    const wire = await Wire.to(sandbox.socketPath);
    wire.socket.end(
      '\uFEFF{"type":"schedule.list"}\r\n\r\n  \n{"type":"schedule.delete","id":"x","request_id":0}',
    );
    expect(await wire.rest()).toEqual([{ events: [] }, { request_id: 0 }]);
  });

  test('1,000 pipelined creates are answered in order, seen by the next read, and survive kill -9', async ({
    sandbox,
    daemon,
    client,
  }) => {
    const draft = await shellRoutine(client, 'Many');
    const ids = Array.from({ length: 1000 }, (_, index) => index);
    const wire = await Wire.to(sandbox.socketPath);
    wire.send(...ids.map((id) => ({ type: 'routines.create', ...draft, request_id: id })), {
      type: 'routines.list',
    });
    expect((await wire.take(1000)).map((reply) => reply.routine && reply.request_id)).toEqual(ids);
    expect((await wire.next()).routines).toHaveLength(1000);

    await daemon.stop('SIGKILL');
    await sandbox.startDaemon();
    expect((await sandbox.json('list')).routines).toHaveLength(1000);
  });

  test('a subscriber gets what it asked for even after closing its writing side, and others do not', async ({
    sandbox,
    client,
  }) => {
    const [subscriber, other] = [await Wire.to(sandbox.socketPath), await Wire.to(sandbox.socketPath)];
    subscriber.socket.end('{"type":"subscribe","events":["routine.*"]}');
    expect(await subscriber.next()).toEqual({});
    await client.call('bots.create', { name: 'Unheard', runtime: { kind: 'reminder' } });
    await addShellRoutine(client, 'Heard');
    expect(await subscriber.next()).toMatchObject({ type: 'routine.changed', routine: { name: 'Heard' } });
    expect(await other.ask({ type: 'settings.get' })).toEqual(ALIVE);
  });

  test('the most routines and actions allowed can be listed, and one more is refused by name', async ({
    sandbox,
  }) => {
    await sandbox.startDaemon({ ROUTINES_RATE_LIMIT: '0' });
    const client = await sandbox.connect();
    const draft = await shellRoutine(client, 'Many', 'x'.repeat(200));
    await Promise.all(Array.from({ length: LIMITS.routines }, () => client.call('routines.create', draft)));
    await expect(client.call('routines.create', draft)).rejects.toThrow('20,000');
    const { stdout } = await sandbox.routines('list');
    expect(lines(stdout)).toHaveLength(LIMITS.routines + 1);

    const defer = () => client.call('schedule.create', { at: '2099-01-01T00:00', action: 'noop' });
    await Promise.all(Array.from({ length: LIMITS.deferredActions }, defer));
    await expect(defer()).rejects.toThrow('20,000');
    expect(lines((await sandbox.routines('actions')).stdout)).toHaveLength(LIMITS.deferredActions + 1);
  });
});

describe('bad input', () => {
  test('each bad line gets a named error, and the connection carries on', async ({ sandbox, daemon: _ }) => {
    const cases: [string | Buffer, string, RegExp][] = [
      ['{"type":', 'invalid_params', /not JSON/],
      ['[]', 'invalid_params', /JSON object/],
      ['null', 'invalid_params', /JSON object/],
      ['{}', 'invalid_params', /"type"/],
      [Buffer.from([0x7b, 0xff, 0x7d]), 'invalid_params', /UTF-8/],
      ['{"type":"routines.explode"}', 'unknown_method', /routines\.explode/],
      ['{"type":"constructor"}', 'unknown_method', /constructor/],
      ['{"type":"routines.list","colour":1}', 'invalid_params', /colour/],
      ['{"type":"subscribe","events":["routines.*"]}', 'invalid_params', /routine\.run/],
      ['{"type":"subscribe"}', 'invalid_params', /events/],
      [`{"type":"routines.list","x":${'['.repeat(400_000)}${']'.repeat(400_000)}}`, 'too_large', /nested/],
      ['x'.repeat(20 * LIMITS.lineBytes), 'too_large', /1,048,576/],
      ['{"type":"settings.get"}'.padEnd(LIMITS.lineBytes + 1), 'too_large', /1,048,576/],
    ];
    const wire = await Wire.to(sandbox.socketPath);
    for (const [line, code, message] of cases) {
      wire.socket.write(line);
      wire.socket.write('\n');
      expect((await wire.next()).error).toMatchObject({ code, message: expect.stringMatching(message) });
    }
    wire.socket.write(`${'{"type":"settings.get"}'.padEnd(LIMITS.lineBytes)}\r\n`);
    expect(await wire.next()).toEqual(ALIVE);
  });

  test('a flood is limited while another client and the scheduler carry on', async ({
    sandbox,
    daemon,
    client,
  }) => {
    await client.call('schedule.create', {
      at: inSeconds(0.2),
      action: 'notifications.send',
      params: { summary: 'Still here' },
    });
    const flood = await Wire.to(sandbox.socketPath);
    flood.socket.write('{"type":"settings.get"}\n'.repeat(50_000));
    await eventually(async () => expect((await flood.take(1000)).at(-1).error?.code).toBe('rate_limited'));
    expect(await client.call('settings.get', {})).toEqual(ALIVE);
    await daemon.prints('Notification: Still here');
    flood.socket.destroy();
  });

  test('a listener that never reads is dropped, while one that reads gets all of 1,000 firings', async ({
    sandbox,
    daemon,
    client,
  }) => {
    const deaf = await Wire.to(sandbox.socketPath);
    const heard = new Set<string>();
    client.listen((event) => event.type === 'schedule.event' && heard.add(event.id));
    const draft = {
      at: inSeconds(1),
      action: 'notifications.send',
      params: { summary: 'a', body: 'x'.repeat(10_000) },
    };
    await Promise.all(Array.from({ length: 1000 }, () => client.call('schedule.create', draft)));
    await eventually(() => expect(heard.size).toBe(1000));
    await eventually(() => expect(daemon.stdout.includes('it stopped reading')).toBe(true));
    expect((await deaf.rest()).length).toBeLessThan(1000);
  });

  test('clients that vanish mid-request leave the daemon serving', async ({ sandbox, daemon, client }) => {
    for (const sent of [
      '{"type":"routi',
      '{"type":"zones.list"}\n'.repeat(50),
      '{"type":"schedule.delete","id":"x"}\n',
    ]) {
      const { socket } = await Wire.to(sandbox.socketPath);
      socket.write(sent, () => socket.destroy());
    }
    expect(await client.call('settings.get', {})).toEqual(ALIVE);
    expect(await daemon.stop()).toMatchObject({ code: 0, stdout: expect.not.stringContaining('Error:') });
  });
});

describe('the socket file', () => {
  test('is for its user alone, whatever the umask', async ({ sandbox }) => {
    const mask = process.umask(0);
    await sandbox.startDaemon().finally(() => process.umask(mask));
    expect(statSync(sandbox.socketPath).mode & 0o777).toBe(0o600);
  });

  test('is replaced when its owner was killed, and until then nothing is said to be running', async ({
    sandbox,
    daemon,
  }) => {
    await daemon.stop('SIGKILL');
    expect(statSync(sandbox.socketPath).isSocket()).toBe(true);
    expect((await sandbox.routines('status')).code).toBe(3);
    const { child } = await sandbox.startDaemon();
    expect((await sandbox.json('status')).pid).toBe(child.pid);
  });

  test.runIf(process.platform === 'linux')(
    'is never stolen by a daemon with another data folder',
    async ({ sandbox }) => {
      const env = { ROUTINES_HOME: undefined, XDG_RUNTIME_DIR: sandbox.root };
      const first = await sandbox.startDaemon(env);
      const second = await sandbox.launch(['daemon'], { ...env, XDG_DATA_HOME: join(sandbox.root, 'other') })
        .ended;
      expect(second).toMatchObject({
        code: 5,
        stderr: expect.stringContaining('Another program is listening'),
      });
      const wire = await Wire.to(join(sandbox.root, 'routines.sock'));
      expect((await wire.ask({ type: 'app.status' })).pid).toBe(first.child.pid);
    },
  );

  test('never takes the place of a file that is no socket', async ({ sandbox }) => {
    mkdirSync(sandbox.home);
    writeFileSync(join(sandbox.home, 'routines.sock'), 'precious');
    expect(await sandbox.routines('daemon')).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('Move it'),
    });
    expect(readFileSync(join(sandbox.home, 'routines.sock'), 'utf8')).toBe('precious');
  });

  test('names a fix for a path that is too long, and the fix works', async ({ sandbox }) => {
    const deep = join(sandbox.root, 'x'.repeat(110));
    const { stderr } = await sandbox.launch(['daemon'], { ROUTINES_HOME: deep }).ended;
    expect(stderr).toContain('Set ROUTINES_HOME to a shorter path; a symbolic link will do.');
    symlinkSync(deep, sandbox.home);
    await sandbox.startDaemon();
    expect((await sandbox.routines('status')).code).toBe(0);
  });
});
