import { expect, test } from 'vitest';
import { databaseHosts } from '../../src/workspace/database-hosts.ts';
import { scratch, writeFiles } from '../support/repo.ts';

test.each([
  ['DATABASE_URL=postgres://me:p@ss@DB.example.com:5432/shop', ['db.example.com']],
  ['\ufeffexport STORE="mongodb+srv://a:b@cluster.example.net/x"\r\n', ['cluster.example.net']],
  ['DB_HOST=10.0.0.7\nREDIS_URL=redis://10.0.0.7', ['10.0.0.7']],
  ['DB_DSN="host=pg.example.com user=me"', ['pg.example.com']],
  ['DATABASE_URL=postgres://localhost/shop\nDB_HOST=127.0.0.1\nREDIS_URL=redis://[::1]:6379', []],
  ['DATABASE_URL=file:./dev.db\nSITE_URL=https://example.com\n# DB_HOST=old.example.com', []],
  ['POSTGRES_SERVER=db', []],
])('%j names databases on %j', (env, hosts) => {
  const dir = scratch();
  writeFiles(dir, { '.env': env, 'compose.yaml': 'services:\n  db:\n    image: postgres\n' });
  expect(databaseHosts(dir)).toEqual(hosts);
});
