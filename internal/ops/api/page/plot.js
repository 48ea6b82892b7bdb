// Distinct records an hour: the grid's seven days over the seven before.
import { address } from './address.js';
import { el, svg } from './dom.js';
import { WEEK, day, nameOf, number, twoDigits } from './words.js';

const HEIGHT = 150;
const TOP = 8;
const LEFT = 44;
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

// ceiling is a round number, with a round half, that is no less than n.
function ceiling(n) {
  const unit = 10 ** Math.floor(Math.log10(n));
  return unit * [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find((factor) => factor * unit >= n);
}

// cursors has, by source, the hour of the week that the reader has moved to.
const cursors = new Map();

// moveInPlot follows the arrow keys, a mouse or a finger, and reports whether the cursor has moved.
export function moveInPlot(event) {
  const node = event.target.closest?.('.plot');
  if (!node || event.altKey || event.metaKey || event.ctrlKey) return false;
  const from = Number(node.ariaValueNow);
  const box = node.getBoundingClientRect();
  let to = Math.floor((WEEK * (event.clientX - box.left - LEFT)) / (box.width - LEFT));
  if (event.type === 'keydown') {
    if (event.key === 'Enter') node.nextSibling.querySelector('a').click();
    to = from + { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -24, ArrowUp: 24, Home: -WEEK, End: WEEK }[event.key];
    if (Number.isNaN(to)) return false;
    event.preventDefault();
  }
  cursors.set(node.dataset.source, Math.max(0, Math.min(WEEK - 1, to)));
  return cursors.get(node.dataset.source) !== from;
}

export function plot(source, first, width) {
  const series = (start) => Array.from({ length: WEEK }, (_, i) => source.hours.get(start + i)?.stats?.count_unique);
  const [current, previous] = [series(first), series(first - WEEK)];
  const known = [...current, ...previous].filter((n) => n !== undefined);
  if (!known.length) return el('p', { class: 'quiet' }, 'No hour of these two weeks is ready or imported.');

  const top = ceiling(Math.max(10, ...known));
  const x = (i) => (LEFT + ((width - LEFT) * i) / WEEK).toFixed(1);
  const y = (n) => (TOP + (HEIGHT - TOP) * (1 - n / top)).toFixed(1);
  // A line breaks where an hour is unknown, and "h0" leaves a dot for an hour that stands alone.
  const line = (values, name) => svg('path', {
    class: name, d: values.map((n, i) => (n === undefined ? '' : `${values[i - 1] === undefined ? 'M' : 'L'}${x(i + 0.5)} ${y(n)}h0`)).join(''),
  });
  const at = cursors.get(source.source) ?? Math.max(0, current.findLastIndex((n) => n !== undefined));
  const time = `${day(first + at)}, ${twoDigits(at % 24)}:00`;
  const reading = `: ${[current[at], previous[at]].map((n) => (n === undefined ? 'unknown' : number(n))).join('; a week before, ')}`;
  const picture = svg('svg', {
    class: 'plot', viewBox: `0 0 ${width} ${HEIGHT + 22}`, 'data-source': source.source, tabindex: 0, role: 'slider',
    'aria-label': 'Records an hour, this week and the week before', 'aria-valuemin': 0, 'aria-valuemax': WEEK - 1, 'aria-valuenow': at, 'aria-valuetext': time + reading,
  },
    [0, top / 2, top].map((n) => [
      svg('line', { x1: LEFT, x2: width, y1: y(n), y2: y(n) }),
      svg('text', { x: LEFT - 8, y: y(n), dy: 4, 'text-anchor': 'end' }, compact.format(n)),
    ]),
    Array.from({ length: 7 }, (_, n) => [
      svg('line', { x1: x(n * 24), x2: x(n * 24), y1: HEIGHT, y2: HEIGHT + 6 }),
      svg('text', { x: x(n * 24 + 12), y: HEIGHT + 17, 'text-anchor': 'middle' }, width < 640 ? day(first + n * 24).slice(0, 3) : day(first + n * 24)),
    ]),
    line(previous, 'last-week'), line(current, 'this-week'),
    current.map((n, i) => source.hours.get(first + i)?.state === 'bad' && svg('circle', { cx: x(i + 0.5), cy: y(n), r: 3.5 })),
    svg('line', { class: 'cursor', x1: x(at + 0.5), x2: x(at + 0.5), y1: 0, y2: HEIGHT }));
  return [picture, el('p', { class: 'reading quiet' }, el('a', { href: address(source.source, nameOf(first + at)) }, time), reading)];
}

export const plotKey = () => el('ul', { class: 'legend' },
  [['this-week', 'this week'], ['last-week', 'the week before'], ['dot', 'bad hour']].map(([name, text]) => el('li', {}, el('span', { class: `key ${name}` }), text)));
