// One hour in full, the answer first.
import { address } from './address.js';
import { el } from './dom.js';
import { attempts, loaders } from './loaders.js';
import { loss } from './loss.js';
import { some, step, table } from './parts.js';
import { count, dateOf, host, indexOf, instant, mark, nameOf, number, percent, pill, stateOf, states } from './words.js';

const bases = {
  complete: 'Nothing was known to be missing when it closed.',
  tolerance: 'Some records are missing, but no more than readiness.tolerance allows.',
};
const causes = {
  closed: 'the hour closed', 'late-records': 'late records', recount: "another hour's records revealed or filled a gap",
  close: 'closed', purge: 'purged', accept: 'accepted', reject: 'rejected', recheck: 'rechecked',
};
const gravity = ['fail', 'error', 'warn', 'pass', 'skipped'];

function figures(h) {
  const stats = h.manifest?.stats ?? h.imported;
  const change = stats && h.last_week > 0 ? (100 * (stats.count_unique - h.last_week)) / h.last_week : undefined;
  const all = [[stats ? 'Records' : 'Records so far', number(h.records)]];
  if (h.manifest?.checks?.some((c) => c.name === 'loss' && c.status === 'skipped')) all.push(['Missing', 'not measured']);
  else if (stats) all.push(['Missing', stats.count_missing ? `${number(stats.count_missing)} (${percent(stats.percent_missing)})` : '0']);
  all.push(['A week before', h.last_week === undefined ? 'not known' : number(h.last_week)]);
  if (change !== undefined) all.push(['Change', `${change < 0 ? '−' : '+'}${percent(Math.abs(change))}`]);
  if (h.manifest) {
    all.push(['Hosts', number(stats.hosts)], ['Malformed', number(stats.count_malformed)],
      ['In quarantine', number(h.quarantined ?? 0)], ['Revision', number(h.manifest.revision)]);
  }
  return el('dl', {}, all.map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value))));
}

function waits(h) {
  const all = [...(h.waits_for ?? [])];
  if (h.running_checks) all.push(`Checks still running: ${h.running_checks.join(', ')}.`);
  if (h.revising) all.push(`A new revision with ${count(h.revising.records, 'late record')}, due at ${instant(h.revising.due)}.`);
  return all.length > 0 && el('section', { id: 'waits' }, el('h3', {}, 'Waits for'), el('ul', {}, all.map((text) => el('li', {}, text))));
}

const partitions = (h) => table('Partitions', ['Partition', 'Time', '#Uncommitted', '#Unread', 'State'],
  h.partitions?.toSorted((a, b) => (a.time ?? '').localeCompare(b.time ?? '')), (p) => [
    `${p.topic}/${p.partition}`, instant(p.time), number(p.read - p.committed), number(p.end - p.read),
    !p.reported_at && !p.time ? 'not reported' : p.quiet ? 'quiet' : 'reading',
  ]);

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

// rulings says what operators and retention have done to the hour.
function rulings(m) {
  const by = (cause, verb) => cause && el('p', { class: 'ruling' }, el('strong', {}, `${verb} by ${cause.by}`), `: ${cause.reason}`);
  return [
    by(m.ruling, m.ruling?.kind === 'accept' ? 'Accepted' : 'Rejected'), by(m.closing, 'Closed'),
    m.purged_at && (by(m.purge, `Purged at ${instant(m.purged_at)}`) ?? el('p', { class: 'ruling' }, `Retention purged its files at ${instant(m.purged_at)}.`)),
  ];
}

function silent(m) {
  const [shown, more] = some('hour-silent', m.silent_hosts ?? []);
  const unnamed = m.findings.silent_count - m.silent_hosts?.length;
  return shown.length > 0 && el('section', { id: 'silent' }, el('h3', {}, 'Silent hosts'),
    el('p', {}, shown.map(host).join(', '), unnamed > 0 && `. The names of ${number(unnamed)} more were not kept.`), more);
}

function ready(h) {
  const m = h.manifest;
  return [
    table('Checks', ['Check', 'Result', '~Finding'], m.checks?.toSorted((a, b) => gravity.indexOf(a.status) - gravity.indexOf(b.status)), (c) => [c.name, pill(c.status), c.message]),
    attempts(h), silent(m),
    table('Hosts', ['Host', '#Missing', '#Share', '#Records', '#Duplicates', '#Restarts', '#No time', '#No number', '#Bad requests', 'Process'], h.hosts, (r) => [
      host(r.hostname), number(r.count_missing), percent(r.percent_missing ?? 0), number(r.count_actual),
      ...[r.count_actual - r.count_unique, r.count_restarts, r.count_incomplete, r.count_null_sequence, r.count_bad_requests].map(number), r.server_pid ?? '–',
    ], h.hosts_total),
    table('Gaps', ['Host', 'From', 'To', '#Count', '#In this hour', '#First', '#Last', 'Process'], h.gaps,
      (g) => [host(g.host), instant(g.from), instant(g.to), number(g.count), number(g.in_hour), g.first, g.last, g.process ?? '–'], h.gaps_total),
    table('Revisions', ['#Revision', 'Verdict', 'At', '#Records', '#Missing', '~Cause'], h.revisions?.toReversed(), (r) => [
      r.revision, pill(r.verdict), instant(r.at), number(r.records), number(r.missing),
      [causes[r.cause.kind] ?? r.cause.kind, r.cause.by && ` by ${r.cause.by}: ${r.cause.reason}`],
    ]),
    el('p', { class: 'quiet' }, `${basis(m)} Folder: `, el('code', {}, m.path)),
  ];
}

const failures = (h) => h.manifest?.checks?.filter((c) => ['fail', 'error'].includes(c.status)).map((c) => `${c.name}: ${c.message}`) ?? [];

const body = (h) => [
  h.manifest && rulings(h.manifest),
  [...failures(h), ...(h.damaged ?? [])].map((text) => el('p', { class: 'failure' }, text)),
  !h.error && [figures(h), waits(h)], loaders(h), loss(h),
  h.next && el('section', { id: 'next' }, el('h3', {}, 'What to do'), h.next.map(step)),
  partitions(h), h.manifest && ready(h),
  h.imported && el('p', { class: 'quiet' }, 'These figures were imported from another system, as a baseline for drift.'),
];

// hour shows what the API has answered about the chosen hour. Its last body stays when a request fails.
export function hour(chosen, { body: h, error }) {
  const state = h && stateOf(h);
  const index = indexOf(h?.hour ?? chosen.hour);
  const known = Number.isFinite(index);
  const move = (by, text) => known && el('a', { id: `step${by}`, href: address(chosen.source, nameOf(index + by)) }, text);
  return el('article', { id: 'hour', class: 'card' },
    el('div', { class: 'heading' },
      el('h2', { id: 'hour-title', tabindex: -1 }, `${chosen.source} ${chosen.hour} `, state && el('span', { class: 'verdict' }, mark(state), states[state][1])),
      el('nav', { 'aria-label': 'Hours' }, move(-1, '← Earlier'), move(1, 'Later →'), el('a', { href: address(chosen.source, known && dateOf(index)) }, 'Close'))),
    h ? body(h) : el('p', {}, error?.message ?? 'Reading…'));
}
