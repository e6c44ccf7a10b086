import { join } from 'node:path';
import type { Variable } from '../system/env-files.ts';
import { variablesInFiles } from '../system/env-files.ts';
import { readIfPresent } from '../system/files.ts';

const DATABASE_URL =
  /^(jdbc:|(postgres(ql)?|mysql2?|mariadb|mongodb|rediss?|mssql|sqlserver|libsql|cockroachdb|prisma|neo4j|clickhouse)[+:])/i;
const DATABASE_SETTING =
  /(^|_)(DB|DATABASE|PG|POSTGRES(QL)?|MYSQL|MARIADB|MONGO(DB)?|REDIS|SUPABASE|ELASTICSEARCH)_?(\w+_)?(HOST(NAME)?|SERVER|URL|URI|DSN)$/i;
const THIS_MACHINE = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|::1|host\.docker\.internal)$/;
const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];

function hostIn({ name, value }: Variable): string | undefined {
  const isSetting = DATABASE_SETTING.test(name);
  if ((!isSetting && !DATABASE_URL.test(value)) || /^(sqlite|file)/i.test(value)) return undefined;
  // A password may hold any sign, so the host is what follows the last @.
  const address =
    /\b(?:host|server)=([^\s;&]*)/i.exec(value)?.[1] ??
    /:\/\/(?:.*@)?(.*)/.exec(value)?.[1] ??
    (/(HOST(NAME)?|SERVER)$/i.test(name) ? value : undefined);
  return /^\[([\da-f:]+)\]|^([\w.-]+)/i
    .exec(address ?? '')
    ?.slice(1)
    .join('')
    .toLowerCase();
}

/** The other machines on which the project's `.env` files say that a database is. A service of its Compose file is none. */
export function databaseHosts(root: string): string[] {
  const compose = COMPOSE_FILES.map((name) => readIfPresent(join(root, name)) ?? '').join('\n');
  const services = new Set(Array.from(compose.matchAll(/^ +([\w.-]+):\s*$/gm), ([, name]) => name));
  const hosts = variablesInFiles(root).flatMap((variable) => hostIn(variable) ?? []);
  return [...new Set(hosts)].filter((host) => !THIS_MACHINE.test(host) && !services.has(host));
}
