// Hours, numbers and states, as the page spells them. An hour's index counts from the Unix epoch.
import { el } from './dom.js';

const HOUR = 3600e3;
export const WEEK = 7 * 24;

export const indexOf = (name) => Date.parse(`${name}:00:00Z`) / HOUR;
export const indexAt = (time) => Math.floor(Date.parse(time) / HOUR);
export const nameOf = (index) => new Date(index * HOUR).toISOString().slice(0, 13);
export const firstShown = (now) => now - (now % 24) - 6 * 24;
export const address = (source, hour) => `#${source}/${hour}`;

const dayFormat = new Intl.DateTimeFormat('en-GB', { weekday: 'short', day: 'numeric', timeZone: 'UTC' });
export const day = (index) => dayFormat.format(index * HOUR);
export const instant = (time) => (time ? new Date(time).toISOString().slice(0, 19).replace('T', ' ') : '–');
export const number = (n) => (n ?? 0).toLocaleString('en');
export const count = (n, thing) => `${number(n)} ${thing}${n === 1 ? '' : 's'}`;
export const percent = (n) => (n > 0 && n < 0.01 ? '<0.01%' : `${number(Math.round(n * 100) / 100)}%`);

export const states = {
  good: ['✓', 'good'],
  warned: ['!', 'good, with warnings'],
  bad: ['✕', 'bad'],
  failed: ['L', 'failed load'],
  pending: ['?', 'checks pending'],
  open: ['○', 'open'],
  overdue: ['»', 'overdue'],
  imported: ['·', 'imported'],
};

export const failedLoads = (hour) => (hour.loads ?? []).filter((load) => ['failed', 'retrying'].includes(load.state));
// The list of hours counts a load's warnings, and an hour's own answer has them in the last attempt.
export const warnedLoads = (hour) =>
  (hour.loads ?? []).filter((load) => load.state === 'succeeded' && (load.warnings ?? load.attempts?.at(-1)?.warnings?.length));

export function stateOf(hour) {
  if (hour.overdue) return 'overdue';
  if (hour.state !== 'good') return hour.state;
  if (failedLoads(hour).length) return 'failed';
  if (warnedLoads(hour).length) return 'warned';
  return (hour.findings ?? hour.manifest?.checks ?? []).some((check) => check.status === 'warn') ? 'warned' : 'good';
}

export const mark = (state) => el('span', { class: `mark ${state}`, 'aria-hidden': 'true' }, states[state][0]);
