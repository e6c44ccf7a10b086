/** What a missing `created` or `updated` reads as. */
export const ZERO_TIME = '0001-01-01T00:00:00Z';

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,9})\d*)? ?([Zz]|[+-]\d\d:\d\d)?)?$/;

export function isDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  // Date.parse takes 30 February for 2 March.
  return new Date(text).getUTCDate() === Number(text.slice(8));
}

/** RFC 3339 as Go prints it, offset and nanoseconds kept. A time with no zone is UTC. Undefined for anything else. */
export function normalTimestamp(text: string): string | undefined {
  const [, date = '', minutes = '00:00', seconds = ':00', digits = '', zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  const fraction = digits.replace(/0+$/, '');
  const offset = zone.length === 1 || zone.endsWith('00:00') ? 'Z' : zone;
  const normal = `${date}T${minutes}${seconds}${fraction && `.${fraction}`}${offset}`;
  return isDate(date) && minutes < '24' && !Number.isNaN(Date.parse(normal)) ? normal : undefined;
}

/** In the local offset, as kanban-md writes it. */
export function timestamp(at: Date = new Date()): string {
  const ahead = -at.getTimezoneOffset();
  const local = new Date(at.getTime() + ahead * 60_000).toISOString().replace(/\.?0{0,3}Z$/, '');
  const offset = new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16);
  return ahead === 0 ? `${local}Z` : `${local}${ahead > 0 ? '+' : '-'}${offset}`;
}

/** The line that `--timestamp` puts above a note. */
export function noteHeading(at: Date = new Date()): string {
  const local = timestamp(at);
  return `[[${local.slice(0, 10)}]] ${at.toDateString().slice(0, 3)} ${local.slice(11, 16)}`;
}
