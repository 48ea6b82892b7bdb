// Distinct records an hour: the grid's seven days over the seven before.
import { el, svg } from './dom.js';
import { WEEK, day, firstShown, number } from './words.js';

const HEIGHT = 150;
const TOP = 8;
const LEFT = 44;
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

// ceiling is a round number, with a round half, that is no less than n.
function ceiling(n) {
  const unit = 10 ** Math.floor(Math.log10(n));
  return unit * [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find((factor) => factor * unit >= n);
}

export function plot(source, now, width) {
  const first = firstShown(now);
  const series = (start) => Array.from({ length: WEEK }, (_, i) => source.hours.get(start + i)?.stats?.count_unique);
  const [current, previous] = [series(first), series(first - WEEK)];
  const known = [...current, ...previous].filter((n) => n !== undefined);
  if (!known.length) return el('p', { class: 'quiet' }, 'No hour of the last two weeks is ready or imported.');

  const top = ceiling(Math.max(10, ...known));
  const x = (i) => (LEFT + ((width - LEFT) * i) / WEEK).toFixed(1);
  const y = (n) => (TOP + (HEIGHT - TOP) * (1 - n / top)).toFixed(1);
  // A line breaks where an hour is unknown, and "h0" leaves a dot for an hour that stands alone.
  const line = (values, name) => svg('path', {
    class: name, d: values.map((n, i) => (n === undefined ? '' : `${values[i - 1] === undefined ? 'M' : 'L'}${x(i + 0.5)} ${y(n)}h0`)).join(''),
  });
  const reading = (i) => `${day(first + i)}, ${String(i % 24).padStart(2, '0')}:00: ` +
    [current[i], previous[i]].map((n) => (n === undefined ? 'unknown' : number(n))).join('; a week before, ');
  const latest = current.findLastIndex((n) => n !== undefined);
  return svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${HEIGHT + 22}`, role: 'img', 'aria-label': `Records an hour, this week and last. ${latest < 0 ? '' : reading(latest)}` },
    [0, top / 2, top].map((n) => [
      svg('line', { x1: LEFT, x2: width, y1: y(n), y2: y(n) }),
      svg('text', { x: LEFT - 8, y: y(n), dy: 4, 'text-anchor': 'end' }, compact.format(n)),
    ]),
    Array.from({ length: 7 }, (_, n) => [
      svg('line', { x1: x(n * 24), x2: x(n * 24), y1: HEIGHT, y2: HEIGHT + 6 }),
      svg('text', { x: x(n * 24 + 12), y: HEIGHT + 17, 'text-anchor': 'middle' }, width < 480 ? day(first + n * 24).slice(0, 3) : day(first + n * 24)),
    ]),
    line(previous, 'last-week'), line(current, 'this-week'),
    current.map((n, i) => source.hours.get(first + i)?.state === 'bad' && svg('circle', { cx: x(i + 0.5), cy: y(n), r: 3.5 })),
    current.map((_, i) => svg('rect', { x: x(i), width: (width - LEFT) / WEEK, height: HEIGHT }, svg('title', {}, reading(i)))));
}

export const plotKey = () => el('ul', { class: 'legend' },
  [['this-week', 'this week'], ['last-week', 'last week'], ['dot', 'bad hour']].map(([name, text]) => el('li', {}, el('span', { class: `key ${name}` }), text)));
