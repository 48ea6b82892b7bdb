// The page's address: #SOURCE, #SOURCE/DAY for the week that has a day, or #SOURCE/HOUR.
import { WEEK, indexOf } from './words.js';

export const address = (source, time) => (time ? `#${source}/${time}` : `#${source}`);

export function chosen() {
  const [source, time = ''] = location.hash.slice(1).split('/');
  const isDay = /^\d{4}-\d\d-\d\d$/.test(time);
  return { source, hour: isDay ? undefined : time || undefined, index: indexOf(isDay ? `${time}T00` : time) };
}

// weekOf returns the first hour of the seven days that a source's card shows. Weeks count back from today.
export function weekOf(source, now) {
  const current = now - (now % 24) - 6 * 24;
  const wanted = chosen();
  return wanted.source === source && Number.isFinite(wanted.index) ? current + WEEK * Math.floor((wanted.index - current) / WEEK) : current;
}
