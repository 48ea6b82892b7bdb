// Keeps the page in step with the API's answers and with the address.
import { address, chosen, weekOf } from './address.js';
import { ask, latest } from './api.js';
import { banner } from './banner.js';
import { patch } from './dom.js';
import { moveInGrid } from './grid.js';
import { hour } from './hour.js';
import { LOSSY_HOSTS } from './loss.js';
import { copy, expanded } from './parts.js';
import { moveInPlot } from './plot.js';
import { card, list, withCards } from './sources.js';
import { WEEK, indexAt, instant, nameOf } from './words.js';

const EVERY = 4e3;
// An answer this old is not current, whatever the cause: a daemon that hangs, or a laptop's sleep.
const OLD = 12e3;
const ALL_ROWS = 10000;

const byId = (id) => document.getElementById(id);
const isOld = (answer) => Date.now() - answer.readAt > OLD;

const weekPath = (source, now) => `sources/${source}/hours?before=${nameOf(weekOf(source, now) + WEEK)}&limit=${2 * WEEK}`;
const hourPath = (rows) => `sources/${chosen().source}/hours/${chosen().hour}?rows=${rows}`;
// The short answer is shown until the long one has come.
const hourAnswer = () => (latest(hourPath(ALL_ROWS)).body ? latest(hourPath(ALL_ROWS)) : latest(hourPath(LOSSY_HOSTS)));

function paths() {
  const overview = latest('overview').body;
  const weeks = overview ? withCards(overview.sources).map((source) => weekPath(source.source, indexAt(overview.now))) : [];
  const long = ['loss', 'hosts', 'gaps'].some((name) => expanded.has(`hour-${name}`));
  return ['overview', ...weeks, ...(chosen().hour ? [hourPath(LOSSY_HOSTS)] : []), ...(chosen().hour && long ? [hourPath(ALL_ROWS)] : [])];
}

function whyLost() {
  const answer = latest('overview');
  if (answer.error) return `The last request failed (${answer.error.message})`;
  return isOld(answer) ? `It has not answered for over ${OLD / 1e3} seconds` : undefined;
}

// staleNotice is empty while all that the page shows is current. An hour that does not exist is an answer too.
function staleNotice() {
  const overview = latest('overview').body;
  if (whyLost()) return `No answer from hourgate. ${overview ? `This page is as of ${instant(overview.now)} UTC.` : ''}`;
  const behind = overview?.sources.some((source) => source.error || source.late) || paths().map(latest).some((answer) => isOld(answer) && !(answer.error?.status < 500));
  return behind ? 'Storage is slow or does not answer. The hours on this page may be out of date.' : '';
}

function draw(lost) {
  const overview = latest('overview').body;
  if (!overview && !lost) return;
  const { headline, node } = banner(overview, lost);
  document.title = `${headline} · hourgate`;
  document.body.classList.toggle('lost', Boolean(lost));
  patch(byId('now'), [node]);
}

function drawSources() {
  const overview = latest('overview').body;
  if (!overview) return;
  byId('clock').textContent = `as of ${instant(overview.now)} UTC`;
  const [now, top, shown] = [indexAt(overview.now), byId('now').firstChild, withCards(overview.sources)];
  const width = Math.max(200, top.clientWidth - 2 * parseFloat(getComputedStyle(top).paddingRight));
  const cards = shown.map((source) => card(source, latest(weekPath(source.source, now)), now, width));
  if (chosen().hour) cards.splice(shown.findIndex((source) => source.source === chosen().source) + 1, 0, hour(chosen(), hourAnswer()));
  patch(byId('sources'), [...cards, list(overview, now)].filter(Boolean));
  // A field that has been typed in no longer follows its value attribute.
  for (const field of document.querySelectorAll('input:not(:focus)')) field.value = field.defaultValue;
}

// awaited is true from a change of address until what it names has been drawn and scrolled to.
let awaited = true;

function reveal() {
  const { source, hour: name } = chosen();
  const ended = (answer) => answer.body || answer.error;
  if (!awaited || !paths().map(latest).every(ended)) return;
  awaited = false;
  if (name) byId('hour-title')?.focus({ preventScroll: true });
  byId(name ? 'hour' : `source-${source}`)?.scrollIntoView({ block: name ? 'start' : 'nearest' });
}

function render() {
  ask(paths(), EVERY, render);
  byId('stale').textContent = staleNotice();
  try {
    draw(whyLost());
    drawSources();
    reveal();
  } catch (error) {
    draw(`Its answer could not be shown (${error.message})`);
    console.error(error);
  }
}

addEventListener('hashchange', (event) => {
  const stepping = document.activeElement.id.startsWith('step');
  for (const key of expanded) {
    if (key.startsWith('hour-')) expanded.delete(key);
  }
  awaited = !stepping;
  render();
  if (!chosen().hour) [...document.querySelectorAll('a.cell')].find((cell) => cell.href === event.oldURL)?.focus();
});
addEventListener('click', ({ target }) => {
  if (target.matches('[data-copy]')) copy(target);
  if (target.matches('[data-toggle]')) {
    if (!expanded.delete(target.dataset.toggle)) expanded.add(target.dataset.toggle);
    render();
  }
  if (target.closest('a')?.getAttribute('href') === location.hash) {
    awaited = true;
    reveal();
  }
});
// A year that is still being typed is below 1970.
addEventListener('change', ({ target }) => {
  if (target.value >= '1970') location.hash = address(target.dataset.source, target.value);
});
addEventListener('keydown', moveInGrid);
for (const type of ['keydown', 'pointerdown', 'pointermove']) addEventListener(type, (event) => moveInPlot(event) && drawSources());
addEventListener('resize', render);
document.addEventListener('visibilitychange', render);
setInterval(() => (staleNotice() === byId('stale').textContent ? ask(paths(), EVERY, render) : render()), 500);
render();
