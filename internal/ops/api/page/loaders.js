// An hour's loaders: the present state of each, and then the attempts that led to it.
import { el } from './dom.js';
import { step, table } from './parts.js';
import { instant, number, pill } from './words.js';

const counts = (all) => Object.entries(all ?? {}).filter(([name, n]) => n || name === 'rows').map(([name, n]) => `${name}: ${number(n)}`).join(', ');

function present(load, receipt) {
  const rows = load.state === 'succeeded' && counts(receipt?.attempts?.at(-1)?.counts);
  const retry = load.state === 'retrying' && receipt?.retry_at && `Next attempt at ${instant(receipt.retry_at)}`;
  return el('li', {}, el('strong', {}, load.loader), load.day && ` (day ${load.day})`, ' ', pill(load.state), ' ',
    [load.detail, rows, retry].filter(Boolean).join(' · '), load.next && step(load.next));
}

export const loaders = (h) => h.loaders && el('section', { id: 'loaders' }, el('h3', {}, 'Loaders'),
  el('ul', {}, h.loaders.map((load) => present(load, h.loads?.find((receipt) => receipt.loader === load.loader)))));

export const attempts = (h) => table('Past attempts', ['Loader', 'Ended as', '#Revision', '#Attempt', 'Started', '#Took', '~Details'],
  (h.loads ?? []).flatMap((load) => (load.attempts ?? []).toReversed().map((a) => ({ ...a, loader: load.loader }))), (a) => [
    a.loader, a.state, a.revision, a.number, instant(a.started),
    a.ended ? `${number(Math.round((Date.parse(a.ended) - Date.parse(a.started)) / 100) / 10)} s` : '–',
    [...(a.warnings ?? []).map((text) => `Warning: ${text}`), counts(a.counts), a.error, a.skipped, a.job_id && `Job ${a.job_id}`, a.log && `Log: ${a.log}`].filter(Boolean).join('\n'),
  ]);
