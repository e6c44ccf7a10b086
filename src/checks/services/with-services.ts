import type { SandboxSettings, Settings } from '../../config/settings.ts';
import { codeSpan, oneLine } from '../../system/text.ts';
import type { CheckContext } from '../command.ts';
import { allowPauses, withOuterServicesPaused } from './pause.ts';
import { portsOfBlock, reservePorts } from './ports.ts';
import { type StartedServices, startServices } from './start.ts';
import type { ServicePlan } from './supervisor.ts';

/** For all that is to reach the services. */
export interface ServiceAccess {
  env: NodeJS.ProcessEnv;
  /** What its sandbox must open. */
  opened: SandboxSettings;
  /** Set where one did not come up. */
  problem?: string | undefined;
}

/** Runs work with the services up, started in order from the files of the context's tree, and then ends them. */
export function withServices<T>(
  plan: ServicePlan,
  context: CheckContext,
  work: (access: ServiceAccess) => Promise<T>,
): Promise<T> {
  if (plan.list.length === 0) return work({ env: {}, opened: {} });
  return withOuterServicesPaused(async () => {
    const reservation = await reservePorts(Number(context.env.GOAL_LOOP_WORKER ?? 1));
    const ports = portsOfBlock(reservation.block);
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, ...(context.signal ? [context.signal] : [])]);
    let running: StartedServices | undefined;
    const start = async (): Promise<StartedServices> => {
      running = await startServices(plan, { ...context, signal, env: { ...context.env, ...ports } });
      return running;
    };
    const pauses = allowPauses(reservation, {
      pause: async () => running?.end(),
      resume: async () => void (await start()),
    });
    try {
      const { problem, published } = await start();
      const network = [...published, reservation.guardPort].map((port) => `localhost:${port}`);
      return await work({ env: { ...ports, ...pauses.env }, opened: { network }, problem });
    } finally {
      over.abort();
      await pauses.close();
      await running?.end();
    }
  });
}

/** For a brief. Empty where there are none. */
export function servicesWords({ services = [] }: Settings): string {
  return services.map(({ start }) => codeSpan(oneLine(start, 300))).join(', ');
}
