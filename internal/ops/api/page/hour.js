// One hour in full, the answer first.
import { el } from './dom.js';
import { address, count, indexOf, instant, mark, nameOf, number, percent, stateOf, states } from './words.js';

export const ROWS = 10;

const bases = {
  complete: 'Nothing was known to be missing when it closed.',
  tolerance: 'Some records are missing, but no more than readiness.tolerance allows.',
};
const causes = {
  closed: 'the hour closed', 'late-records': 'late records', recount: "another hour's records revealed or filled a gap",
  accept: 'accepted', reject: 'rejected', recheck: 'rechecked',
};
const tones = { pass: 'good', succeeded: 'good', good: 'good', warn: 'warned', retrying: 'warned', fail: 'bad', error: 'bad', failed: 'bad', bad: 'bad' };
const gravity = ['fail', 'error', 'warn', 'pass', 'skipped'];

const pill = (word) => el('span', { class: `pill ${tones[word] ?? 'imported'}` }, word);
// Escapes show what would be invisible in a name, or would turn the text around it.
const host = (name) => (name ? name.replace(/\p{C}/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`) : '(no name)');

// A title that begins with # is a column of numbers, and one with ~ a column of prose.
function table(title, titles, rows, note) {
  if (!rows.length) return null;
  const kind = (i) => ({ '#': 'figure', '~': 'prose' })[titles[i][0]];
  return el('section', { id: title.toLowerCase().replaceAll(' ', '-') }, el('h3', {}, title),
    el('div', { class: 'scroll', tabindex: 0, role: 'region', 'aria-label': title }, el('table', {},
      el('thead', {}, el('tr', {}, titles.map((text, i) => el('th', { class: kind(i), scope: 'col' }, text.replace(/^[#~]/, ''))))),
      el('tbody', {}, rows.map((row) => el('tr', {}, row.map((value, i) => el('td', { class: kind(i) }, value))))))),
    note && el('p', { class: 'quiet' }, note));
}

function figures(h) {
  const stats = h.manifest?.stats ?? h.imported;
  const change = stats?.percent_change;
  const all = [[stats ? 'Records' : 'Records so far', number(h.records)]];
  if (h.manifest?.checks?.some((c) => c.name === 'loss' && c.status === 'skipped')) all.push(['Missing', 'not measured']);
  else if (stats) all.push(['Missing', stats.count_missing ? `${number(stats.count_missing)} (${percent(stats.percent_missing)})` : '0']);
  if (h.manifest) {
    all.push(['Against last week', change === null ? '–' : `${change < 0 ? '−' : '+'}${percent(Math.abs(change))}`],
      ['Hosts', number(stats.hosts)], ['Malformed', number(stats.count_malformed)],
      ['In quarantine', number(h.quarantined ?? 0)], ['Revision', number(h.manifest.revision)]);
  }
  return el('dl', {}, all.map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value))));
}

function waits(h) {
  const all = [...(h.waits_for ?? []), ...(h.loads_wait ?? [])];
  if (h.running_checks) all.push(`Checks still running: ${h.running_checks.join(', ')}.`);
  if (h.revising) all.push(`A new revision with ${count(h.revising.records, 'late record')}, due at ${instant(h.revising.due)}.`);
  for (const load of h.loads ?? []) {
    if (load.state === 'retrying') all.push(`Loader ${load.loader} to try again, at ${instant(load.retry_at)}.`);
    if (load.state === 'queued') all.push(`Loader ${load.loader} to run again.`);
  }
  return all.length > 0 && el('section', { id: 'waits' }, el('h3', {}, 'Waits for'), el('ul', {}, all.map((text) => el('li', {}, text))));
}

const partitions = (h) => table('Partitions', ['Partition', 'Time', '#Uncommitted', '#Unread', 'State'],
  (h.partitions ?? []).toSorted((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).slice(0, ROWS).map((p) => [
    `${p.topic}/${p.partition}`, instant(p.time), number(p.read - p.committed), number(p.end - p.read),
    !p.reported_at && !p.time ? 'not reported' : p.quiet ? 'quiet' : 'reading',
  ]), h.partitions?.length > ROWS && `The ${ROWS} furthest behind, of ${number(h.partitions.length)}.`);

const counts = (all) => Object.entries(all ?? {}).filter(([name, n]) => n || name === 'rows').map(([name, n]) => `${name}: ${number(n)}`).join(', ');

const runs = (h) => table('Loader runs', ['Loader', 'Result', '#Revision', '#Attempt', 'Started', '#Took', '~Details'],
  (h.loads ?? []).flatMap((load) => (load.attempts ?? []).toReversed().map((a) => [
    load.loader, pill(a.state), a.revision, a.number, instant(a.started),
    a.ended ? `${number(Math.round((Date.parse(a.ended) - Date.parse(a.started)) / 100) / 10)} s` : '–',
    [...(a.warnings ?? []).map((text) => `Warning: ${text}`), counts(a.counts), a.error, a.skipped, a.job_id && `Job ${a.job_id}`, a.log && `Log: ${a.log}`].filter(Boolean).join('\n'),
  ])));

// basis says how the wait for an hour ended.
function basis(m) {
  if (m.basis !== 'deadline') return bases[m.basis];
  if (m.closing) return 'An operator closed it while it was still waiting.';
  const { silent_count: silent, behind = [] } = m.findings;
  const awaited = [
    silent === 1 && m.silent_hosts?.length === 1 ? `host ${host(m.silent_hosts[0])}` : silent > 0 && count(silent, 'silent host'),
    behind.length === 1 ? `partition ${behind[0].topic}/${behind[0].partition}` : behind.length > 0 && count(behind.length, 'partition'),
  ].filter(Boolean);
  const otherwise = m.stats.count_missing > 0 ? count(m.stats.count_missing, 'missing record') : 'more records';
  return `Stopped waiting for ${awaited.join(' and ') || otherwise} when readiness.max_wait ran out.`;
}

function ready(h) {
  const m = h.manifest;
  const command = (name, rest) => el('code', {}, `hourgate ${name} ${h.source} ${rest}`);
  const unnamed = m.findings.silent_count - (m.silent_hosts?.length ?? 0);
  return [
    table('Checks', ['Check', 'Result', '~Finding'],
      (m.checks ?? []).toSorted((a, b) => gravity.indexOf(a.status) - gravity.indexOf(b.status)).map((c) => [c.name, pill(c.status), c.message]),
      h.state === 'bad' && ['To let it through: ', command('accept', `${h.hour} --reason TEXT`)]),
    runs(h),
    m.silent_hosts?.length > 0 && el('section', { id: 'silent' }, el('h3', {}, 'Silent hosts'),
      el('p', {}, m.silent_hosts.map(host).join(', '), unnamed > 0 && `, and ${number(unnamed)} more`),
      el('p', { class: 'quiet' }, 'For one that is gone for good: ', command('retire', 'HOST'))),
    table('Hosts', ['Host', '#Missing', '#Share', '#Records', '#Duplicates', '#Restarts', '#No time', '#No number', '#Bad requests', 'Process'],
      (h.hosts ?? []).map((r) => [
        host(r.hostname), number(r.count_missing), percent(r.percent_missing ?? 0), number(r.count_actual),
        ...[r.count_actual - r.count_unique, r.count_restarts, r.count_incomplete, r.count_null_sequence, r.count_bad_requests].map(number), r.server_pid ?? '–',
      ]), h.hosts_total > ROWS && [`The ${ROWS} that miss the most. For all: `, command('status', `${h.hour} --hosts ${h.hosts_total}`)]),
    table('Gaps', ['Host', '#Count', '#In this hour', '#First', '#Last', 'From', 'To', 'Process'],
      (h.gaps ?? []).map((g) => [host(g.host), number(g.count), number(g.in_hour), g.first, g.last, instant(g.from), instant(g.to), g.process ?? '–']),
      h.gaps_total > ROWS && [`The largest ${ROWS} of ${number(h.gaps_total)}. For the rest: `, command('gaps', h.hour)]),
    table('Revisions', ['#Revision', 'Verdict', 'At', '#Records', '#Missing', '~Cause'], (h.revisions ?? []).toReversed().map((r) => [
      r.revision, pill(r.verdict), instant(r.at), number(r.records), number(r.missing),
      [causes[r.cause.kind] ?? r.cause.kind, r.cause.by && ` by ${r.cause.by}: ${r.cause.reason}`],
    ])),
    el('p', { class: 'quiet' }, `${basis(m)} `, m.purged_at && `Retention purged its files at ${instant(m.purged_at)}. `, 'Folder: ', el('code', {}, m.path)),
  ];
}

// hour shows the API's answer about the chosen hour: undefined while it is awaited, or one with an error.
export function hour(chosen, h) {
  const state = h?.state && stateOf(h);
  const index = indexOf(h?.hour ?? chosen.hour);
  const step = (by, text) => Number.isFinite(index) && el('a', { id: `step${by}`, href: address(chosen.source, nameOf(index + by)) }, text);
  return el('article', { id: 'hour', class: 'card' },
    el('div', { class: 'heading' },
      el('h2', { id: 'hour-title', tabindex: -1 }, `${chosen.source} ${chosen.hour} `, state && el('span', { class: 'verdict' }, mark(state), states[state][1])),
      el('nav', { 'aria-label': 'Hours' }, step(-1, '← Earlier'), step(1, 'Later →'), el('a', { href: `#${chosen.source}` }, 'Close'))),
    !state ? el('p', {}, h?.error ?? 'Reading…') : [
      figures(h), waits(h), partitions(h), h.manifest && ready(h),
      h.imported && el('p', { class: 'quiet' }, 'These figures were imported from another system, as a baseline for drift.'),
    ]);
}
