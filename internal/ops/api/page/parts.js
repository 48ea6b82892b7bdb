// Parts that several views use: lists that expand, tables, and commands to copy.
import { el } from './dom.js';
import { number } from './words.js';

export const ROWS = 10;

// expanded has the keys of the lists that the reader has opened.
export const expanded = new Set();

export const toggle = (key, more, less) =>
  el('button', { type: 'button', id: `toggle-${key}`, class: 'toggle', 'data-toggle': key, 'aria-expanded': expanded.has(key) }, expanded.has(key) ? less : more);

// some returns the items of a list to show, and the button for the rest. Total counts those not yet fetched too.
export function some(key, items, total = items.length, first = ROWS) {
  const shown = expanded.has(key) ? items : items.slice(0, first);
  const fewer = shown.length < total ? `Showing ${number(shown.length)} of ${number(total)}. Show fewer` : 'Show fewer';
  return [shown, total > first && toggle(key, `Show all ${number(total)}`, fewer)];
}

// A title that begins with # is a column of numbers, and one with ~ a column of prose. On a phone each row
// becomes a block, whose cells carry their titles.
export function table(title, titles, items, cells, total) {
  if (!items?.length) return null;
  const id = title.toLowerCase().replaceAll(' ', '-');
  const kind = (i) => ({ '#': 'figure', '~': 'prose' })[titles[i][0]];
  const name = (i) => titles[i].replace(/^[#~]/, '');
  const [shown, more] = some(`hour-${id}`, items, total);
  return el('section', { id }, el('h3', {}, title),
    el('div', { class: 'scroll', tabindex: 0, role: 'region', 'aria-label': title }, el('table', {},
      el('thead', {}, el('tr', {}, titles.map((_, i) => el('th', { class: kind(i), scope: 'col' }, name(i))))),
      el('tbody', {}, shown.map((item) => el('tr', {}, cells(item).map((value, i) => el('td', { class: kind(i), 'data-title': name(i) }, value))))))),
    more);
}

export const step = ({ purpose, command }) => el('div', { class: 'step' },
  el('span', { class: 'quiet' }, purpose), el('code', {}, command), el('button', { type: 'button', 'data-copy': '', 'aria-label': `Copy: ${purpose}` }, 'Copy'));

// Browsers give a page the clipboard only over HTTPS or on loopback. Elsewhere the selection is copied.
export async function copy(button) {
  const code = button.previousSibling;
  getSelection().selectAllChildren(code);
  const copied = await Promise.resolve().then(() => navigator.clipboard.writeText(code.textContent)).then(() => true, () => document.execCommand('copy'));
  button.textContent = copied ? 'Copied' : 'Selected';
}
