import { expect, test } from 'vitest';
import { defaultName } from './default-name.ts';

test.each([
  ['PGPASSWORD=abc123xyz pg_dump db', 'pg_dump'],
  ['A="b c" D=$(cat e f) G=(h i) /usr/bin/restic backup', 'restic'],
  ['set -e\nexport A=b\ncd /srv && "$HOME/bin/back up.sh" --all', 'back up.sh'],
  ['sudo -u postgres nice -n 10 timeout 5m env A=b pg_dump', 'pg_dump'],
  ['flock -n /tmp/lock -c "A=b rsync a b"', 'rsync'],
  ['test -x /usr/sbin/anacron || { cd / && run-parts /etc/cron.daily; }', 'run-parts'],
  ['if [ -x a ]; then munin-cron; fi', 'munin-cron'],
  ['2>&1 > log python3 -u /srv/report.py abc', 'report.py'],
  ['python3 -c "abc"', 'python3'],
  ["bash -lc 'A=b make'", 'make'],
  ['#!/usr/bin/env python3\nabc = 1', 'python3'],
  ['#!/bin/sh\n# Nightly backup\ntar c .', 'Nightly backup'],
  ['# mysqldump -pabc\ntar c .', 'tar'],
  ["$env:PGPASSWORD = 'abc'; & 'C:\\Program Files\\pg_dump.exe' db", 'pg_dump.exe'],
  ['sleep 5', 'sleep'],
  ['PASSWORD="never closed', 'Script'],
])('the script %j is named %j', (script, name) => {
  expect(defaultName(script, 'shell')).toBe(name);
});

test('a request is named by its first words, and a secret is taken out before they are cut', () => {
  expect(defaultName('\nTake the bread out\nof the oven', 'reminder')).toBe('Take the bread out');
  expect(defaultName('Read https://ada:a-very-long-pass-phrase-indeed@a.test', 'agent')).toBe(
    'Read https://ada:…@a.test',
  );
});
