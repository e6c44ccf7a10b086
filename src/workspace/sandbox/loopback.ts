import { readIfPresent } from '../../system/files.ts';

/*
 * On Linux the sandbox has a loopback of its own, which no client sends through a proxy. So each port that is served on
 * this machine is served inside too, by a forwarder to the sandbox's proxy, which allows or blocks it like any host.
 *
 * On macOS it shares the machine's loopback, and the runtime has one switch for listening on a port and for reaching every
 * port, the person's database and dev server among them. So that switch is off unless every port is allowed anyway.
 */

const PROXY_PORTS = [3128, 1080];
const MOST_PORTS = 64;
const NAMES = ['localhost', '127.0.0.1'];

/** The hosts, with each name of this machine standing for the other too. */
export function withLoopbackNames(hosts: string[]): string[] {
  return hosts.flatMap((host) => {
    const [name = '', port] = host.split(':');
    return NAMES.includes(name) ? [...NAMES, '[::1]'].map((each) => (port ? `${each}:${port}` : each)) : host;
  });
}

/** Whether the hosts name this machine with no port. */
export function allowsEveryLocalPort(hosts: string[]): boolean {
  return hosts.some((host) => NAMES.includes(host));
}

/** What `NO_PROXY` holds. Where no port can be reached directly, the proxy is the way to one that is listed. */
export function reachedDirectly(hosts: string[], hasOwnLoopback: boolean): string {
  return hasOwnLoopback || allowsEveryLocalPort(hosts) ? 'localhost,127.0.0.1,::1' : '';
}

export function listeningPorts(): number[] {
  const tables = ['tcp', 'tcp6'].map((name) => readIfPresent(`/proc/net/${name}`) ?? '').join('');
  return [...tables.matchAll(/^ *\d+: (?:0+|0*(?:FFFF0000)?0100007F|0+1000000):(\w{4}) \S+ 0A /gm)].map(
    ([, port = '']) => Number.parseInt(port, 16),
  );
}

/** Shell lines that start the forwarders, and wait until they listen. */
export function forwarderLines(hosts: string[]): string[] {
  const listed = hosts.flatMap((host) => Number(host.match(/^localhost:(\d+)$/)?.[1]) || []);
  const ports = [...new Set([...listed, ...listeningPorts()])]
    .filter((port) => port >= 1024 && !PROXY_PORTS.includes(port))
    .slice(0, MOST_PORTS);
  const proxy = 'proxyport=3128,proxyauth=$auth';
  return [
    `auth=$(echo "$HTTP_PROXY" | sed 's#.*//##; s#@.*##; s#%3D#=#g; s#%2B#+#g; s#%2F#/#g; s#:#\\\\:#')`,
    ...ports.map(
      (port) =>
        `(socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr "PROXY:127.0.0.1:localhost:${port},${proxy}" &) </dev/null >/dev/null 2>&1`,
    ),
    `n=0; while [ $((n += 1)) -lt 200 ] && [ "$(cat /proc/net/tcp* | grep -c ' 0A ')" -lt ${ports.length + PROXY_PORTS.length} ]; do sleep 0.01; done`,
  ];
}
