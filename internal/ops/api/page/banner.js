// The top of the page: what is wrong now, the gravest first.
import { el } from './dom.js';
import { address, count, failedLoads, firstShown, indexOf, instant, mark, stateOf, warnedLoads } from './words.js';

const SHOWN = 8;

const trouble = (state, kind, subject, text, href) => ({ state, kind, subject, text, href });

function ofSource(source) {
  const name = source.source;
  if (source.error) return [trouble('bad', 'unreadable source', name, `cannot be read: ${source.error}`)];
  const found = (source.problems ?? []).map((text) => trouble('bad', 'problem', name, text));
  if (source.stale) {
    const since = source.updated_at ? `since ${instant(source.updated_at)}, so its hours may be out of date` : 'yet';
    found.unshift(trouble('bad', 'stale source', name, `has no gate at work: none has written its status ${since}`));
  }
  if (source.overdue) {
    const { hour, waits_for: causes } = source.overdue;
    const later = indexOf(source.due) - indexOf(hour);
    const text = `is overdue${later ? `, with ${count(later, 'hour')} behind it` : ''}: ${causes?.[0] ?? 'it is about to close'}`;
    found.push(trouble('overdue', 'overdue source', `${name} ${hour}`, text, address(name, hour)));
  }
  return found;
}

function ofHour(source, hour) {
  const about = (state, kind, text) => trouble(state, kind, `${source.source} ${hour.hour}`, text, address(source.source, hour.hour));
  const found = failedLoads(hour).map((load) =>
    about('failed', 'failed load', `is not loaded: ${load.loader} failed, and ${load.state === 'failed' ? 'has no retries left' : 'will be tried again'}`));
  const findings = (wanted) => (hour.findings ?? []).filter(wanted).map((check) => `${check.name}: ${check.message}`).join('; ');
  if (hour.state === 'bad' && !hour.rejected) found.unshift(about('bad', 'bad hour', `is bad. ${findings((check) => check.status !== 'warn')}`));
  if (stateOf(hour) === 'warned' && hour.hour === source.last_ready) {
    const loads = warnedLoads(hour).map((load) => `loader ${load.loader} has ${count(load.warnings, 'warning')}`);
    found.push(about('warned', 'warning', `is good, but ${[findings(() => true), ...loads].filter(Boolean).join('; ')}`));
  }
  return found;
}

function troubles(data) {
  const first = firstShown(data.index);
  const hours = data.sources
    .flatMap((source) => [...source.hours].filter(([index]) => index >= first).map(([index, hour]) => ({ source, index, hour })))
    .sort((a, b) => b.index - a.index);
  return [
    ...data.problems.map((text) => trouble('bad', 'problem', 'This instance', `is not ready: ${text}`)),
    ...data.sources.flatMap(ofSource),
    ...hours.flatMap(({ source, hour }) => ofHour(source, hour)),
  ];
}

const banner = (tone, headline, ...rest) => ({ headline, node: el('section', { class: `card banner is-${tone}` }, el('h1', {}, headline), rest) });

// now returns the banner and its headline. Lost is why the data is not current, if it is not.
export function now(data, lost) {
  if (lost) {
    return banner('bad', 'No answer from hourgate', el('p', {}, `${lost}. `, data && `What follows is as of ${instant(data.now)} UTC. `, 'Trying again.'));
  }
  const all = troubles(data);
  if (!all.length) {
    const idle = data.sources.filter((source) => !source.last_ready).map((source) => source.source);
    if (idle.length) return banner('open', 'Waiting for a first hour', el('p', {}, `No hour of ${idle.join(', ')} is ready yet.`));
    return banner('good', 'All is well', el('p', {}, 'Every gate is at work and no hour is overdue. The last seven days have no failed load, and no bad hour that awaits a ruling.'));
  }
  const kinds = [...new Set(all.map((t) => t.kind))].map((kind) => count(all.filter((t) => t.kind === kind).length, kind));
  return banner(all.every((t) => t.state === 'warned') ? 'warned' : 'bad', kinds.join(', '),
    el('ul', {}, all.slice(0, SHOWN).map((t) =>
      el('li', {}, mark(t.state), el('span', {}, el(t.href ? 'a' : 'strong', { href: t.href }, t.subject), ` ${t.text}`)))),
    all.length > SHOWN && el('p', {}, `And ${all.length - SHOWN} more, marked below.`));
}
