import { expect, test } from 'vitest';
import { findSecrets, replaceSecrets } from './find.ts';

const r = String.raw;
/** Put together here, so that no scanner takes this file for a leak. */
const RANDOM = ['q7Xk2', 'mP9vL', '4nR8w', 'T3yB6', 'zC1dF'].join('');
const HEX = '0a1b2c3d'.repeat(4);

/** Each secret stands between « and ». */
test.each([
  'PGPASSWORD=«abc» pg_dump db',
  "DB='«Hunter2!x»' PUSH=«a7k29dk3m1x» run",
  `export GH_TOKEN="«a b»"; A_KEY='«c;d»' run`,
  r`DB_PASS='«it'\''s»' run`,
  'MYSQL_PWD=«pa$$w0rd» mysql',
  "PASSWORD='«$ecret»' run",
  'SECRET_KEY_BASE=«abc» DB_PASSWORD_PROD=«def» SSHPASS=«ghi» run',
  'run ${API_TOKEN:-«abc»}',
  'docker run -e POSTGRES_PASSWORD=«abc» -p 80:80 db',
  'ssh host "PGPASSWORD=«abc» pg_dump db"',
  r`ssh host "PGPASSWORD=\"«a b»\" pg_dump db"`,
  r`sh -c 'PGPASSWORD='\''«a b»'\'' pg_dump db'`,
  'TOKEN=$(curl -d password=«abc» https://a.test)',
  'tool --password «abc» --api-key=«def» --max-tokens 9',
  'mysqldump -u root -p«abc» shop && mkdir -pv out',
  `mysql -e "a; b" -p'«a b»'`,
  'mysql \\\n  -p«abc» shop',
  'sshpass -p «abc» ssh -p 22 host',
  'redis-cli -a «abc» save',
  'zip -P «abc» a.zip a',
  'openssl rsa -passin pass:«abc» -in a',
  "Don't show the users' PGPASSWORD='«a b»' to anyone",
  'PGPASSWORD=«"never closed»',
  'curl -su ada:«abc» https://a.test',
  'curl --user "ada:«abc»" https://a.test',
  'echo «abc» | sudo -S reboot',
  'curl -H "Authorization: Bearer «abc»" https://a.test',
  "curl -H 'authorization: Basic «YWRhOmFiYw==»' -H 'X-Api-Key: «abc»' https://a.test",
  'curl -H "Cookie: «sid=abc; b=c»" https://a.test',
  `curl -d '{"user": "ada", "password": "«a b»"}' https://a.test`,
  r`curl -d "{\"token\":\"«abc»\"}" https://a.test`,
  'curl "https://a.test/?user=ada&access_token=«abc»&page=2"',
  'psql postgres://ada:«a/b@c»@db.test/shop',
  'redis-cli -u redis://:«abc»@db.test',
  'DATABASE_URL=«postgres://ada:abc@db.test/shop» run',
  `git pull https://«${HEX}»@git.test/a.git`,
  'curl https://hooks.slack.com/services/«T0/B0/abc» https://hc-ping.com/«0a1b-2c3d»',
  'sqlcmd "Server=a;Password=«abc»;User Id=ada"',
  `psql -c "ALTER USER a WITH PASSWORD '«abc»'"`,
  `DEPLOY=«${HEX}» run «${RANDOM}»`,
  `gh auth «ghp_${'a'.repeat(36)}»`,
  `echo "-----BEGIN RSA ${'PRIVATE'} KEY-----\n«abc\ndef=»\n-----END RSA PRIVATE KEY-----"`,
  'cat > a.yml <<EOF\npassword: «swordfish»\nEOF',
  '$env:API_TOKEN = "«abc»"; ConvertTo-SecureString \'«def»\' -AsPlainText',
  'connect(password="«abc»",user="ada")',
  "Don't ask me: the password is «hunter22» and the API key is «abc123def»",
  'Call it with Bearer «abc123» and tell me',
  'run # old password: «hunter22»',
])('the secret is found in %s', (marked) => {
  const text = marked.replaceAll(/[«»]/g, '');
  const by = ({ start, end }) => ({ start, end, by: `«${text.slice(start, end)}»` });
  expect(replaceSecrets(text, by)).toBe(marked);
});

test.each([
  "export BACKUP_DIR='/srv/backup' MAILTO=ada@example.com",
  'report sort_key=name SORT_KEY=name --key=2 cache_key=build-2027-01 key=value',
  'TOKEN=$(pass show a) PASSWORD="$OTHER" API_KEY=${KEY} SECRET=`cat a` run',
  'RESTIC_PASSWORD_FILE=/etc/restic SSH_KEY=~/.ssh/id_ed25519 CREDENTIALS=$HOME/a.json run',
  'PWD=/srv BYPASS=cache MAX_TOKENS=4000 USE_AUTH=true PASSWORD= run',
  'pg_dump --no-password shop; docker login --password-stdin registry.test',
  'mysql -p shop; mkdir -p out; ssh -p22 host; docker run -u 1000:1000 a',
  'curl -H "Authorization: Bearer $TOKEN" -u "ada:$PASS" https://ada:${PASS}@a.test',
  'curl http://localhost:8080/@ada; git clone ssh://git@a.test:22/a; rsync a ada@host:/b',
  `git checkout ${HEX}; COMMIT=${HEX} docker pull a:1@sha256:${HEX}`,
  'cp BackupOfDatabase2027Final_v2.tar.gz /srv/2027-01-01T00-00-00Z',
  'grep "Failed password for" auth.log; echo "Enter password: "',
  'password = os.environ["A"]\ntoken = fetch_token2()',
  'Change the password: the bank asked. The key is to be the bearer of good news.',
  'HOST=db01-prod2 ZONE=eu-west-1a SINCE=2027-01-01T00 ARCH=x86_64 run',
  'Token: refresh',
  'Rotate API key 2027',
])('nothing is found in %s', (text) => {
  expect(findSecrets(text)).toEqual([]);
});
