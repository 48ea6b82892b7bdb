// Hours, numbers and states, as the page spells them. An hour's index counts from the Unix epoch.
import { el } from './dom.js';

const HOUR = 3600e3;
export const WEEK = 7 * 24;

export const indexOf = (name) => Date.parse(`${name}:00:00Z`) / HOUR;
export const indexAt = (time) => Math.floor(Date.parse(time) / HOUR);
export const nameOf = (index) => new Date(index * HOUR).toISOString().slice(0, 13);
export const dateOf = (index) => nameOf(index).slice(0, 10);
export const twoDigits = (n) => String(n).padStart(2, '0');

const dayFormat = new Intl.DateTimeFormat('en-GB', { weekday: 'short', day: 'numeric', month: 'short', timeZone: 'UTC' });
export const day = (index) => dayFormat.format(index * HOUR).replace(',', '');
export const instant = (time) => (time ? new Date(time).toISOString().slice(0, 19).replace('T', ' ') : '–');
export const number = (n) => (n ?? 0).toLocaleString('en');
export const count = (n, thing) => `${number(n)} ${thing}${n === 1 ? '' : 's'}`;
export const percent = (n) => (n > 0 && n < 0.01 ? '<0.01%' : `${number(Math.round(n * 100) / 100)}%`);
// Escapes show what would be invisible in a name, or would turn the text around it.
export const host = (name) => (name ? name.replace(/\p{C}/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`) : '(no name)');

const tones = { pass: 'good', succeeded: 'good', good: 'good', warn: 'warned', retrying: 'warned', withdrawn: 'warned', running: 'open', fail: 'bad', error: 'bad', failed: 'bad', bad: 'bad', unknown: 'bad' };
export const pill = (word) => el('span', { class: `pill ${tones[word] ?? 'imported'}` }, word.replace('-', ' '));

export const states = {
  good: ['✓', 'good'],
  warned: ['!', 'good, with warnings'],
  bad: ['✕', 'bad'],
  accepted: ['A', 'accepted'],
  rejected: ['R', 'rejected'],
  failed: ['L', 'failed load'],
  unloaded: ['…', 'not loaded yet'],
  pending: ['?', 'checks pending'],
  open: ['○', 'open'],
  overdue: ['»', 'overdue'],
  unknown: ['#', 'damaged'],
  purged: ['–', 'purged'],
  imported: ['·', 'imported'],
};

// stateOf takes an hour from a list, or in full.
export function stateOf(hour) {
  const ruling = (hour.ruling ?? hour.manifest?.ruling)?.kind;
  const loads = (...wanted) => (hour.loaders ?? []).some((load) => wanted.includes(load.state));
  if (hour.overdue) return 'overdue';
  if (hour.purged || hour.manifest?.purged_at) return 'purged';
  if (hour.state === 'bad' && ruling === 'reject') return 'rejected';
  if (hour.state !== 'good') return hour.state;
  if (loads('failed', 'retrying', 'unknown')) return 'failed';
  if (ruling === 'accept') return 'accepted';
  if (loads('waiting', 'queued', 'running')) return 'unloaded';
  const warns = (hour.findings ?? hour.manifest?.checks ?? []).some((check) => check.status === 'warn');
  return warns || hour.loaders?.some((load) => load.warnings) ? 'warned' : 'good';
}

export const mark = (state) => el('span', { class: `mark ${state}`, 'aria-hidden': 'true' }, states[state][0]);
