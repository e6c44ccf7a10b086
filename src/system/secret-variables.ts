import { unescape as decodePercents } from 'node:querystring';
import type { Variable } from './env-files.ts';

const SHORTEST = 12;
/** "Key" and "token" must end a word, or a keyboard and a tokenizer would be secrets. */
const SECRET_NAME = /secret|passw(or)?d|passphrase|(key|token|_pass|_pwd)s?(?![a-z])/i;
/** Another variable or a command gives the value. */
const REFERENCE = /^\$([({]|[A-Z_]+$)/;
/** A password may have an `@` that nobody escaped, so the last one before the path counts. */
const URL_WITH_PASSWORD = /:\/\/([^\s:/@]*):([^\s/]+)@([^\s/:?#,]*)/g;
const URL_PARAMETER = /[?&;](?:password|pwd)=([^\s&;]+)/gi;
/** A word, perhaps with a count after it, or a number: `postgres`, `app_dev`, `admin123`. */
const COMMON = /^([A-Z]?[a-z_.-]*|[A-Z_]+)(1|12|123\d*)?$|^\d+$/;
/** A name with no dot is this machine or a container. */
const LOCAL_HOST = /^[^.]*$|^(127|0)\.|\.(localhost|local|internal)$/;

/** Whether ordinary text is unlikely to have it. */
function isDistinctive(password: string): boolean {
  return password.length >= SHORTEST || (password.length >= 6 && !COMMON.test(password));
}

function passwordsIn(value: string): string[] {
  const afterUsers = [...value.matchAll(URL_WITH_PASSWORD)].flatMap(([, user, password = '', host = '']) => {
    if (isDistinctive(password) && password !== user) return password;
    // A common word gives something away only next to the server that it opens.
    return LOCAL_HOST.test(host) ? [] : `${password}@${host}`;
  });
  const parameters = [...value.matchAll(URL_PARAMETER)].map(([, password = '']) => password).filter(isDistinctive);
  return [...afterUsers, ...parameters].flatMap((password) => [password, decodePercents(password)]);
}

/** The lines of a key are secrets each by itself, since a log or a diff may show only some. Its heading is none. */
function withItsLines(value: string): string[] {
  const lines = value.split(/\n|\\n/).map((line) => line.trim());
  return [value, ...lines.filter((line) => !/\s/.test(line))].filter(({ length }) => length >= SHORTEST);
}

/** The texts in a variable that are secrets, unless the project itself holds them. */
export function secretsOf({ name, value }: Variable): string[] {
  const isNamedSecret = SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2'));
  const texts = [...(isNamedSecret ? withItsLines(value.trim()) : []), ...passwordsIn(value)];
  return [...new Set(texts)].filter((text) => !REFERENCE.test(text));
}
