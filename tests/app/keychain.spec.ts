import { filesHolding } from '../support/files-holding.ts';
import { NO_KEYRING, PrivateKeyring } from '../support/private-keyring.ts';
import { expect, test } from './harness.ts';

const VALUE = 'ghp_Zq81xKw0Lm5v';

test.skip(Boolean(NO_KEYRING), NO_KEYRING);

test('a value that the app put in the keychain reaches a run in the app, and in the daemon', async ({
  computer,
}) => {
  await using keyring = await PrivateKeyring.start();
  Object.assign(computer.env, keyring.env);
  const app = await computer.launch();
  expect((await app.call('secrets.set', { name: 'TOKEN', value: VALUE })).secret.keptIn).toBe('keychain');
  expect(await keyring.values()).toEqual([VALUE]);
  const { id } = await app.addRoutine({ prompt: 'echo "$TOKEN" | tr a-z A-Z', secrets: ['TOKEN'] });
  async function expectRunGetsIt() {
    const { run } = await computer.call('routines.runNow', { id });
    await expect
      .poll(async () => (await computer.call('messages.get', { id: run.messageId! })).message)
      .toMatchObject({ status: 'done', output: `${VALUE.toUpperCase()}\n` });
  }
  await expectRunGetsIt();

  await keyring.lock();
  await expect(app.call('secrets.set', { name: 'TOKEN', value: 'never kept' })).rejects.toThrow('Unlock it');
  await app.quit();

  await keyring.unlock();
  computer.launchDaemon();
  await expectRunGetsIt();
  expect(filesHolding(computer.home, VALUE)).toEqual([]);
});
