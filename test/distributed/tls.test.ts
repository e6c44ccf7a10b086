import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { useCluster } from './support.ts';

const KEY = 'the-right-key';
const UNAUTHENTICATED = '16';

/** The development server has neither TLS nor keys, so this stands in front of it, as a company's gateway does. */
async function useGateway(folder, target) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  const notAnAuthority = ['-addext', 'basicConstraints=critical,CA:FALSE'];
  execFileSync('openssl', [...request.split(' '), ...notAnAuthority, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const upstream = connect(`http://${target}`).on('error', () => {});
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${KEY}`) {
      const refusal = { 'grpc-status': UNAUTHENTICATED, 'grpc-message': 'Request unauthorized.' };
      return stream.respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true });
    }
    const call = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => {});
    let trailers = {};
    call.on('trailers', (sent) => (trailers = sent));
    call.on('response', (answer) => {
      if (stream.destroyed) return;
      const isWhole = 'grpc-status' in answer;
      stream.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) call.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('close', () => call.destroy()).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    upstream.destroy();
    server.close();
  });
  return { address: `localhost:${server.address().port}`, cert };
}

test('a runner and a worker reach Temporal with TLS and an API key, which no agent or file gets', async () => {
  const cluster = await useCluster();
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  const { address, cert } = await useGateway(loop.outside, cluster.address);
  const env = { TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert, TEMPORAL_API_KEY: KEY };
  const run = () =>
    loop.cli('run', '--agent-cmd', 'env | tee done', '--temporal', address, '--exchange', cluster.exchange);

  Object.assign(loop.env, env, { TEMPORAL_API_KEY: 'another-key' });
  expect(await run()).toMatchObject({ code: 5, stderr: expect.stringMatching(/unauthorized.*TEMPORAL_API_KEY/) });
  await expect(cluster.worker('b', 1, { TEMPORAL_API_KEY: KEY }, address)).rejects.toThrow(/certificate.*TEMPORAL_TLS/);

  Object.assign(loop.env, env);
  await cluster.worker('a', 1, env, address);
  const { code, output } = await run();
  expect(code, output).toBe(0);
  const seen = loop.git('show', 'goal-loop/x:done');
  expect(seen).toContain('GOAL_LOOP_CYCLE=1');
  expect([seen, output, loop.read('.goal-loop/x/ledger.jsonl')].join()).not.toContain(KEY);
});
