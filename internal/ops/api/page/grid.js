// A source's hours, a cell each.
import { address } from './address.js';
import { el } from './dom.js';
import { count, day, indexOf, mark, nameOf, stateOf, states, twoDigits } from './words.js';

const range = (length) => [...Array(length).keys()];

// A source that has fallen silent has overdue hours of which the gate knows nothing.
function hourAt(source, index) {
  const late = source.overdue && index >= indexOf(source.overdue.hour) && index <= indexOf(source.due);
  return source.hours.get(index) ?? (late ? { hour: nameOf(index), overdue: true, records: 0 } : undefined);
}

function cell(source, index, now, chosen) {
  const hour = hourAt(source, index);
  if (!hour) return el('span', { class: index > now ? 'cell future' : 'cell', title: `${nameOf(index)}: nothing known` });
  const state = stateOf(hour);
  const label = `${hour.hour}: ${states[state][1]}, ${count(hour.records, 'record')}`;
  const href = address(source.source, hour.hour);
  return el('a', { class: `cell ${state}`, href, title: label, 'aria-label': label, 'aria-current': href === chosen ? 'true' : undefined, tabindex: -1 }, states[state][0]);
}

// strip is the last 24 hours in one row.
export const strip = (source, now) => el('span', { class: 'strip' }, range(24).map((n) => {
  const hour = hourAt(source, now - 23 + n);
  const state = hour && stateOf(hour);
  return el('span', { class: state ?? 'blank', title: `${nameOf(now - 23 + n)}: ${states[state]?.[1] ?? 'nothing known'}` }, state !== 'good' && states[state]?.[0]);
}));

export function grid(source, first, now) {
  const chosen = location.hash;
  const days = range(7).map((n) => first + n * 24);
  const node = el('div', { class: 'grid', role: 'group', 'aria-label': `Hours of ${source.source}. Move with the arrow keys.` },
    el('div', { class: 'day ruler', 'aria-hidden': 'true' }, el('span'), el('div', { class: 'cells' }, range(24).map((n) => el('span', {}, twoDigits(n))))),
    days.map((start) => el('div', { class: 'day', id: `day-${source.source}-${start}` },
      el('span', {}, day(start)), el('div', { class: 'cells' }, range(24).map((n) => cell(source, start + n, now, chosen))))));
  // The grid is one stop for the tab key.
  const links = [...node.querySelectorAll('a')];
  const at = (href) => links.find((link) => link.getAttribute('href') === href);
  (at(document.activeElement.getAttribute('href')) ?? at(chosen) ?? links.at(-1))?.setAttribute('tabindex', 0);
  return node;
}

export const legend = () => el('ul', { class: 'legend' }, Object.entries(states).map(([state, [, name]]) => el('li', {}, mark(state), name)));

export function moveInGrid(event) {
  const from = event.target.closest('a.cell');
  if (!from || event.altKey || event.metaKey || event.ctrlKey) return;
  const row = getComputedStyle(from.parentNode).gridTemplateColumns.split(' ').length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
  if (!step) return;
  event.preventDefault();
  const cells = [...from.closest('.grid').querySelectorAll('.cell')];
  for (let i = cells.indexOf(from) + step; cells[i]; i += step) {
    if (cells[i].href) {
      from.tabIndex = -1;
      cells[i].tabIndex = 0;
      cells[i].focus();
      return;
    }
  }
}
