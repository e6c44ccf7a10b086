import { afterEach, expect, test, vi } from 'vitest';
import { TurnLog } from '../../src/agents/turn-log.ts';
import { watchSecretsOf } from '../../src/system/known-secrets.ts';
import { maskEachLine, maskValues } from '../../src/system/secrets.ts';
import { clip, clipStart } from '../../src/system/text.ts';
import { makeRepo } from '../support/repo.ts';

const VALUE = 'q7Zr2LxVtnFEMIK7MDENG';

function projectWith(uncommitted, committed = { a: '' }) {
  const repo = makeRepo(committed);
  repo.write(uncommitted);
  watchSecretsOf({ root: repo.path('.') });
  return repo;
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['.env', `API_KEY=${VALUE}`],
  ['.env.local', `\uFEFFexport apiToken="${VALUE}" # ours\r\nPORT=1\r\n`],
  ['packages/api/.env.production', `a line that sets nothing\n  PGPASSWORD = '${VALUE}'\n`],
  ['.env', Buffer.from(`\uFEFFSECRET_KEY_BASE=${VALUE}\r\n`, 'utf16le')],
  ['.env', `DATABASE_URL=postgres://app:${VALUE}@db/app`],
  ['.env', `REDIS=redis://:${VALUE}@db`],
  ['.env', `JDBC=jdbc:mysql://db/app?user=app&password=${VALUE}&ssl=1`],
])('the secret in %s is known: %j', (file, text) => {
  projectWith({ [file]: text });
  expect(maskValues(`a ${VALUE} b`)).toBe('a [masked] b');
});

test.each([
  ['a short value', 'API_KEY=elevenchars', 'elevenchars'],
  ['a name that only starts like one', 'KEYCLOAK_REALM=master-of-realms', 'master-of-realms'],
  ['a value that the starting commit holds', 'API_KEY=committed-long-ago', 'committed-long-ago'],
  ['the path of a file', 'KEY_FILE=certs/server.pem', 'certs/server.pem'],
  ['a reference', 'API_KEY=$ANOTHER_API_KEY', '$ANOTHER_API_KEY'],
  ['a common password', 'DB=postgres://postgres:postgres@localhost/x', 'postgres://postgres:postgres@localhost/x'],
  ['a common password of a server', 'DB=mysql://app:admin123@db.example.com', 'log in as admin123'],
])('%s is left as it is', (_, line, text) => {
  projectWith({ '.env': line }, { 'certs/server.pem': 'committed-long-ago\n' });
  expect(maskValues(text)).toBe(text);
});

test('a value is masked however it is written, and where it is cut', () => {
  const value = 'p@ss/wö"rd\\+ 7Hq#x9Zk2Lm';
  vi.stubEnv('DB_PASSWORD', value);
  projectWith({});
  const inAscii = JSON.stringify(value).slice(1, -1).replace('ö', '\\u00f6').replace('/', '\\/');
  const forms = [value, inAscii, encodeURIComponent(value), new URLSearchParams({ value }).toString().slice(6)];
  expect(forms.map(maskValues)).toEqual(forms.map(() => '[masked]'));
  expect(maskValues(JSON.stringify(JSON.stringify(value)))).toBe(JSON.stringify('"[masked]"'));
  expect([clip(value, 15), clipStart(value, 15)].map(maskValues)).toEqual(['[masked]…', '…[masked]']);
});

test("a value goes on after a #, and a URL's password is known decoded", () => {
  projectWith({ '.env': 'PASSWORD=abc#defghijklmn\nDB=postgres://app:s3%2Fcr3t@db\n' });
  expect(maskValues('abc#defghijklmn s3/cr3t')).toBe('[masked] [masked]');
});

test('a value of several lines is masked in a diff, and in a log that gets it in pieces', () => {
  const lines = ['the first line', 'then a second', 'and the last'];
  const repo = projectWith({ '.env': `SECRET="${lines.join('\r\n')}"\r\nTOKEN=${VALUE}\r\n` });
  expect(maskEachLine(['a', ...lines, 'b'])).toEqual(['a', '[masked]', '[masked]', '[masked]', 'b']);
  const log = new TurnLog(repo.path('log'));
  const events = [VALUE.slice(0, 9), VALUE.slice(9)].map((delta) => JSON.stringify({ delta }));
  for (const letter of [...lines, VALUE, ...events].join('\n')) log.push(Buffer.from(letter), 'stdout');
  log.close();
  expect(repo.read('log')).toBe('[masked]\n[masked]\n{"delta":"[masked]"}\n{"delta":"[masked]"}');
});

test('a very long value is masked too', () => {
  const value = JSON.stringify(Array.from({ length: 800 }, (_, n) => ({ é: n })));
  vi.stubEnv('SERVICE_KEY', value);
  projectWith({});
  expect(maskValues(value).replaceAll('[masked]', '')).toBe('');
});
