// The sources: a card with a week of each, or a row each if there are many.
import { address, chosen, weekOf } from './address.js';
import { el } from './dom.js';
import { grid, legend, strip } from './grid.js';
import { plot, plotKey } from './plot.js';
import { WEEK, dateOf, indexOf, instant, number } from './words.js';

// With more sources than this, only the chosen one gets a card.
const MOST_CARDS = 3;

export const withCards = (sources) => (sources.length > MOST_CARDS ? sources.filter((source) => source.source === chosen().source) : sources);

const withHours = (source, hours = []) => ({ ...source, hours: new Map(hours.map((one) => [indexOf(one.hour), one])) });
const doubtful = (source) => source.stale || source.error || source.late;

function weeks(name, first, now) {
  const last = first + WEEK - 1;
  return el('nav', { 'aria-label': `Weeks of ${name}` },
    el('a', { id: `earlier-${name}`, href: address(name, dateOf(last - WEEK)) }, '← Week before'),
    el('input', { type: 'date', id: `date-${name}`, 'data-source': name, value: dateOf(last), 'aria-label': 'Show the week that has this date' }),
    last < now && [el('a', { id: `later-${name}`, href: address(name, dateOf(last + WEEK)) }, 'Week after →'), el('a', { href: address(name) }, 'Today')]);
}

// card takes what the API has answered about the source's two weeks.
export function card(overview, answer, now, width) {
  const source = withHours(overview, answer.body?.hours);
  const [name, first] = [source.source, weekOf(source.source, now)];
  const facts = source.error ? 'cannot be read' : `last ready hour: ${source.last_ready ?? 'none'}${source.stale ? ' · status is stale' : ''}`;
  return el('section', { class: doubtful(source) ? 'card source stale' : 'card source', id: `source-${name}`, 'aria-busy': !answer.body },
    el('div', { class: 'heading' }, el('h2', {}, name, ' ', el('span', { class: 'quiet' }, facts)), weeks(name, first, now)),
    answer.error && el('p', { class: 'quiet' }, `Its hours could not be read: ${answer.error.message}`),
    grid(source, first, now), legend(),
    el('div', { class: 'heading' }, el('h3', {}, 'Records an hour'), plotKey()), answer.body ? plot(source, first, width) : el('p', { class: 'quiet' }, 'Reading…'),
    source.too_late > 0 && el('p', { class: 'quiet' }, `Records that went to quarantine as too old, and that the next hour to close will list: ${number(source.too_late)}.`),
    (source.notices ?? []).map((notice) => el('p', { class: 'quiet' }, `At ${instant(notice.at)}, ${notice.text}.`)));
}

// list gives each source a row with its last 24 hours. Those that need somebody come first.
export function list({ sources, attention }, now) {
  if (sources.length <= MOST_CARDS) return null;
  const rank = (source) => attention.findIndex((item) => item.sources?.includes(source.source)) + 1 || attention.length + 1;
  return el('section', { class: 'card', id: 'all' },
    el('div', { class: 'heading' }, el('h2', {}, `${sources.length} sources`), el('span', { class: 'quiet' }, 'the last 24 hours, the latest on the right')),
    el('div', { class: 'rows' }, sources.toSorted((a, b) => rank(a) - rank(b)).map((source) =>
      el('a', { href: address(source.source), class: `row${rank(source) <= attention.length ? ' needy' : ''}${doubtful(source) ? ' stale' : ''}` },
        el('span', {}, source.source), strip(withHours(source, source.hours), now)))),
    legend());
}
