import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { serve } from './serve.ts';

const DONE = ['--dod', 'test -f done'];

test('the first line is the URL with a token, and nothing answers without that token', async () => {
  const { url, token, call, child, result } = await serve(makeRepo());
  expect(url.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{48}$/);
  const statusOf = async (path, authorization = '') => (await call('GET', path, undefined, { authorization })).status;
  for (const path of ['/', '/main.js', '/api/loops', '/api/stream', '/api/autonudge', '/api/nothing']) {
    expect(await statusOf(path), path).toBe(401);
    expect(await statusOf(`${path}?token=${token.slice(1)}`), path).toBe(401);
    expect(await statusOf(path, 'Bearer wrong'), path).toBe(401);
  }
  expect(await statusOf(`/api/loops?token=${token}`)).toBe(200);
  expect(await statusOf('/api/loops', `bearer ${token}`)).toBe(200);
  child.kill('SIGINT');
  expect((await result).code).toBe(0);
});

test('another Host or Origin is refused even with the token, and changes nothing', async () => {
  const { url, call, get } = await serve(makeRepo());
  const foreign = [
    { host: 'example.test' },
    { host: `localhost.example.test:${url.port}` },
    { origin: 'http://example.test' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
  ];
  for (const headers of foreign)
    expect((await call('POST', '/api/loops', { goal: 'g' }, headers)).status, JSON.stringify(headers)).toBe(403);
  expect(await get('/api/loops')).toEqual([]);
  expect((await call('GET', '/api/loops', undefined, { origin: url.origin })).status).toBe(200);
  expect((await call('GET', '/api/loops', undefined, { host: `localhost:${url.port}` })).status).toBe(200);
});

test('the page and errors alike carry a strict content policy', async () => {
  const { call, token } = await serve(makeRepo());
  const page = await call('GET', '/');
  expect(page.body).toContain(`/main.js?token=${token}`);
  for (const { headers } of [page, await call('GET', '/nothing'), await call('GET', '/', '', { authorization: '' })]) {
    expect(headers['content-security-policy']).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toContain('unsafe');
    expect(headers['access-control-allow-origin']).toBeUndefined();
  }
});

test('a bad body is refused with what is wrong, and so is a large one', async () => {
  const { post, call, get } = await serve(await makeLoop({}, DONE));
  const bodies = [
    ['{"title":', /not JSON/],
    ['[]', /not a JSON object/],
    [{}, /^title must be a string/],
    [{ title: 'a', tags: [3] }, /^tags\.0 must be a string/],
    [{ title: 'a', titel: 'b' }, /"titel" is not known\. The fields here are title, /],
    [{ title: 'a', status: 'soon' }, /no status "soon"/],
  ] as const;
  for (const [body, error] of bodies)
    expect(await post('/api/loops/x/cards', body)).toMatchObject({
      status: 400,
      body: { error: expect.stringMatching(error) },
    });
  const large = { title: 'a', body: 'x'.repeat(270_000) };
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }])
    expect((await call('POST', '/api/loops/x/cards', large, { ...headers, connection: 'close' })).status).toBe(413);
  expect(await get('/api/loops/x/cards')).toEqual([]);
  for (const path of ['/api/loops/y', '/api/loops/..%2F..', '/api/loops/x/cards/9', '/api/loops/x/cycles/9'])
    expect((await call('GET', path)).status, path).toBe(404);
  expect((await call('GET', '/api/loops/x/cards/one')).status).toBe(400);
});

test('secrets are masked in answers and in the stream', async () => {
  const key = `ghp_${'a1'.repeat(18)}`;
  const loop = await makeLoop({}, ['--dod', `echo ${key}; false`]);
  await loop.cli('check');
  await loop.cli('board', 'create', `Rotate ${key}`, '--body', `It is ${key}`);
  const { get, stream } = await serve(loop);
  const sent = [await get('/api/loops/x'), await get('/api/loops/x/cards/1'), await (await stream()).next()];
  expect(JSON.stringify(sent)).not.toContain(key);
  expect(sent[0].dod[0].output).toContain('[masked]');
  expect(sent[1].body).toContain('It is [masked]');
});

test('a port that was asked for and is taken is a refusal', async () => {
  const repo = makeRepo();
  const { url } = await serve(repo);
  expect(await repo.cli('serve', '--port', url.port)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/is in use/),
  });
  expect((await repo.cli('serve', '--port', '70000')).code).toBe(2);
});

test("an agent gets no token, in a runner's cycle or in a chat", async () => {
  const loop = await makeLoop({}, DONE);
  await loop.run('goal-loop serve --port 0 > "$OUT/said" 2>&1; echo "exit $?" >> "$OUT/said"', '--max-cycles', '1');
  expect(loop.read('../said')).toMatch(/^goal-loop: .* is for the person to do.*\nexit 2\n$/);
  await loop.cli('next');
  expect(await loop.cli('serve', '--port', '0')).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/needs a terminal/),
  });
});
