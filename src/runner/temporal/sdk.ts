import type { Client, Connection } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { errorCode, InfraError, messageOf, Refusal } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';

const PACKAGES = ['client', 'envconfig', 'worker', 'workflow', 'activity'].map((name) => `@temporalio/${name}`);
const CONNECT_MS = 10_000;

/** Temporal's SDK is large, so only those who use it install it. */
export async function loadSdk<T>(load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!errorCode(error)?.endsWith('MODULE_NOT_FOUND')) throw error;
    throw new Refusal(
      `--temporal needs Temporal's SDK. Install it beside goal-loop: npm install -g ${PACKAGES.join(' ')}`,
    );
  }
}

/** The namespace, TLS and API key come from Temporal's own variables and settings file. */
export async function connectionSettings(address: string): Promise<ClientConnectConfig & { namespace: string }> {
  const { loadClientConnectConfig } = await loadSdk(() => import('@temporalio/envconfig'));
  try {
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig();
    return { connectionOptions: { ...connectionOptions, address }, namespace };
  } catch (error) {
    throw new Refusal(
      `Temporal's settings cannot be read (${oneLine(messageOf(error))}). Check the TEMPORAL_ variables.`,
    );
  }
}

function unreachable(address: string, error: unknown): InfraError {
  return new InfraError(
    `Temporal at ${address} cannot be used (${oneLine(messageOf(error))}). Start it, or check the address, TEMPORAL_NAMESPACE, TEMPORAL_TLS and TEMPORAL_API_KEY.`,
  );
}

/** Once connected, a call waits out a server that is down. Give it a deadline or a signal. */
export async function connect(address: string): Promise<{ client: Client; connection: Connection }> {
  const sdk = await loadSdk(() => import('@temporalio/client'));
  const { connectionOptions, namespace } = await connectionSettings(address);
  const patience = sdk.defaultGrpcRetryOptions({ maxAttempts: Number.MAX_SAFE_INTEGER, maxIntervalMs: () => 1000 });
  // A call that has been tried until its deadline no longer says why, as for a certificate that is not trusted.
  let fault: string | undefined;
  const retryableDecider: typeof patience.retryableDecider = (attempt, status) => {
    fault ??= status.details;
    return patience.retryableDecider(attempt, status);
  };
  const interceptors = [sdk.makeGrpcRetryInterceptor({ ...patience, retryableDecider })];
  const channelArgs = { 'grpc.max_reconnect_backoff_ms': 2000 };
  const connection = sdk.Connection.lazy({
    ...connectionOptions,
    interceptors,
    channelArgs,
    connectTimeout: CONNECT_MS,
  });
  try {
    await connection.withDeadline(Date.now() + CONNECT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  } catch (error) {
    await connection.close();
    throw unreachable(address, fault || error);
  }
  return { connection, client: new sdk.Client({ connection, namespace }) };
}
