// An hour's loss as a picture: hosts down the side, and minutes across.
import { el, svg } from './dom.js';
import { some } from './parts.js';
import { count, host, number, twoDigits } from './words.js';

export const LOSSY_HOSTS = 30;

const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

// stretches names the runs of minutes that miss records.
function stretches(minutes, hour) {
  const runs = [];
  minutes.forEach((n, minute) => {
    if (n > 0 && minutes[minute - 1] > 0) runs.at(-1)[1] = minute;
    else if (n > 0) runs.push([minute, minute]);
  });
  const time = (minute) => `${hour}:${twoDigits(minute)}`;
  if (runs.length > 2) return `within ${time(runs[0][0])}–${time(runs.at(-1)[1])}`;
  return runs.map(([first, last]) => (first === last ? `at ${time(first)}` : `in ${time(first)}–${time(last)}`)).join(', ');
}

function row(loss, most, hour) {
  const untimed = loss.missing - sum(loss.minutes);
  const when = [stretches(loss.minutes, hour), untimed > 0 && `${number(untimed)} with no time kept`].filter(Boolean).join('; ');
  return el('div', { class: 'lossy' }, el('span', { class: 'name' }, host(loss.host)),
    svg('svg', { viewBox: '0 0 60 1', preserveAspectRatio: 'none', role: 'img', 'aria-label': `${number(loss.missing)} missing ${when}` },
      loss.minutes.map((n, minute) => n > 0 && svg('rect', { x: minute, width: 0.92, height: 1, 'fill-opacity': (0.25 + (0.75 * n) / most).toFixed(2), 'data-missing': n },
        svg('title', {}, `${hour}:${twoDigits(minute)}: ${number(n)} missing`)))),
    el('span', { class: 'when' }, el('b', {}, number(loss.missing)), ` ${when}`));
}

export function loss(h) {
  if (!h.loss) return null;
  const [shown, more] = some('hour-loss', h.loss, h.loss_total, LOSSY_HOSTS);
  const most = shown.reduce((n, one) => Math.max(n, ...one.minutes), 1);
  const hour = h.hour.slice(11);
  return el('section', { id: 'loss' }, el('h3', {}, `Missing records of ${count(h.loss_total, 'host')}, by minute`),
    el('div', { class: 'lossy ruler', 'aria-hidden': 'true' }, el('span'), el('div', {}, [0, 15, 30, 45].map((minute) => el('span', {}, `${hour}:${twoDigits(minute)}`))), el('span')),
    shown.map((one) => row(one, most, hour)), more,
    el('p', { class: 'quiet' }, `The strongest colour is ${count(most, 'record')} in a minute. Times are estimated from the records on either side of each gap.`));
}
