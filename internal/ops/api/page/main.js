// Asks the API every few seconds, and keeps the page in step with its answers and the address.
import { el, patch } from './dom.js';
import { grid, legend, moveInGrid } from './grid.js';
import { ROWS, hour } from './hour.js';
import { now } from './now.js';
import { plot, plotKey } from './plot.js';
import { WEEK, indexAt, indexOf, instant, nameOf } from './words.js';

const EVERY = 5e3;
const TIMEOUT = 25e3;
// Data this old is not current, whatever the cause: a laptop's sleep, or answers that crawl.
const OLD = 90e3;

const byId = (id) => document.getElementById(id);
let data;
let failure;
let detail;

// Sequence numbers have 64 bits, which a JavaScript number would round.
const exact = (key, value, context) => ((key === 'first' || key === 'last') && context?.source) || value;

async function get(path) {
  // The base leaves out any user and password in the address, which fetch refuses.
  const response = await fetch(new URL(`api/v1/${path}`, location.origin + location.pathname), { signal: AbortSignal.timeout(TIMEOUT) });
  if (response.headers.get('Content-Type') !== 'application/json') throw new Error(`HTTP ${response.status} ${response.statusText}`);
  const body = JSON.parse(await response.text(), exact);
  if (!response.ok) throw new Error(body.error);
  return body;
}

function chosen() {
  const [source, name] = location.hash.slice(1).split('/');
  return name ? { source, hour: name } : undefined;
}

async function readSources() {
  const next = await get('sources');
  next.index = indexAt(next.now);
  for (const source of next.sources) {
    source.hours = new Map();
    if (source.error) continue;
    try {
      const page = await get(`sources/${source.source}/hours?before=${nameOf(next.index + 1)}&limit=${2 * WEEK}`);
      for (const one of page.hours) source.hours.set(indexOf(one.hour), one);
    } catch (error) {
      source.error = error.message;
    }
  }
  return { ...next, readAt: Date.now() };
}

async function readHour() {
  const [hash, wanted] = [location.hash, chosen()];
  if (!wanted) return;
  const answer = await get(`sources/${wanted.source}/hours/${wanted.hour}?rows=${ROWS}`).catch((error) => ({ error: error.message }));
  // A daemon that is gone should not take the hour with it from under the reader's eyes.
  if (hash === location.hash && !(failure && answer.error && detail)) detail = answer;
}

function card(source, width) {
  const facts = source.error ? 'cannot be read' : `last ready hour: ${source.last_ready ?? 'none'}${source.stale ? ' · status is stale' : ''}`;
  return el('section', { class: source.stale || source.error ? 'card source stale' : 'card source', id: `source-${source.source}` },
    el('div', { class: 'heading' }, el('h2', {}, source.source), el('span', { class: 'quiet' }, facts)),
    grid(source, data.index, location.hash), legend(),
    el('div', { class: 'heading' }, el('h3', {}, 'Records an hour'), plotKey()), plot(source, data.index, width),
    source.too_late > 0 && el('p', { class: 'quiet' }, `Records that went to quarantine as too old, and that the next hour to close will list: ${source.too_late.toLocaleString('en-US')}.`),
    (source.notices ?? []).map((notice) => el('p', { class: 'quiet' }, `At ${instant(notice.at)}, ${notice.text}.`)));
}

function render() {
  if (!data && !failure) return;
  const lost = failure ?? (Date.now() - data.readAt > OLD ? 'The last one is too old to trust' : undefined);
  const { headline, node } = now(data, lost);
  document.title = `${headline} · hourgate`;
  document.body.classList.toggle('lost', Boolean(lost));
  patch(byId('now'), [node]);
  if (!data) return;
  byId('clock').textContent = `as of ${instant(data.now)} UTC`;
  const width = innerWidthOf(byId('now').firstChild);
  const cards = data.sources.map((source) => card(source, width));
  const wanted = chosen();
  if (wanted) cards.splice(data.sources.findIndex((source) => source.source === wanted.source) + 1, 0, hour(wanted, detail));
  patch(byId('sources'), cards);
}

function innerWidthOf(node) {
  return Math.max(200, node.clientWidth - 2 * parseFloat(getComputedStyle(node).paddingRight));
}

function reveal() {
  byId('hour-title')?.focus({ preventScroll: true });
  byId('hour')?.scrollIntoView();
}

async function refresh() {
  try {
    [data, failure] = [await readSources(), undefined];
  } catch (error) {
    failure = `The last request failed (${error.message})`;
  }
  await readHour();
  try {
    render();
  } catch (error) {
    failure = `Its answer could not be shown (${error.message})`;
    render();
  } finally {
    setTimeout(refresh, EVERY);
  }
}

addEventListener('hashchange', async (event) => {
  const stepping = document.activeElement.id.startsWith('step');
  detail = undefined;
  if (!chosen()) {
    render();
    [...document.querySelectorAll('a.cell')].find((cell) => cell.href === event.oldURL)?.focus();
    return;
  }
  if (!stepping) render();
  await readHour();
  render();
  if (!stepping) reveal();
});
addEventListener('click', (event) => event.target.closest('a')?.getAttribute('href') === location.hash && reveal());
addEventListener('keydown', moveInGrid);
addEventListener('resize', render);
document.addEventListener('visibilitychange', render);
setInterval(() => data && Date.now() - data.readAt > OLD && render(), EVERY);

await refresh();
reveal();
