// The top of the page: what needs somebody, as the daemon has worked it out.
import { address } from './address.js';
import { el } from './dom.js';
import { expanded, some, step, toggle } from './parts.js';
import { instant, mark } from './words.js';

const SHOWN = 8;

const marks = { overdue: 'overdue', 'failed-load': 'failed', 'no-loaders': 'unloaded', 'stuck-checks': 'pending', damaged: 'unknown' };

function line(item) {
  const href = item.sources?.length === 1 ? address(item.sources[0], item.hours?.at(-1).last) : undefined;
  const key = `${item.kind}-${item.subject ?? item.text}`;
  const open = expanded.has(key);
  return el('li', {}, mark(item.critical ? marks[item.kind] ?? 'bad' : 'warned'), el('div', {},
    item.subject && [el(href ? 'a' : 'strong', { href }, item.subject), ': '], item.text, ' ', toggle(key, 'What to do', 'Hide'),
    open && [item.next.map(step), item.details && el('ul', { class: 'details' }, item.details.map((text) => el('li', {}, text)))]));
}

const frame = (tone, headline, ...rest) => ({ headline, node: el('section', { class: `card banner is-${tone}` }, el('h1', {}, headline), rest) });

// banner returns the banner and its headline. Lost is why the overview is not current, if it is not.
export function banner(overview, lost) {
  const [shown, more] = some('attention', overview?.attention ?? [], undefined, SHOWN);
  const list = shown.length > 0 && [el('ul', {}, shown.map(line)), more];
  if (lost) {
    return frame('critical', 'No answer from hourgate', el('p', {}, `${lost}. `, overview && `What follows is as of ${instant(overview.now)} UTC. `, 'Trying again.'), list);
  }
  return frame(overview.tone, overview.headline, list || el('p', {}, 'Nothing needs an operator.'));
}
