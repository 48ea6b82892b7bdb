// Asks the API, and keeps its latest answers. Each is asked for on its own, so a slow one holds up no other.
const TIMEOUT = 25e3;

const answers = new Map();

// Sequence numbers have 64 bits, which a JavaScript number would round.
const exact = (key, value, context) => ((key === 'first' || key === 'last') && typeof value === 'number' && context?.source) || value;

async function get(path) {
  // The base leaves out any user and password in the address, which fetch refuses.
  const response = await fetch(new URL(`api/v1/${path}`, location.origin + location.pathname), { signal: AbortSignal.timeout(TIMEOUT) });
  if (response.headers.get('Content-Type') !== 'application/json') throw new Error(`HTTP ${response.status} ${response.statusText}`);
  const body = JSON.parse(await response.text(), exact);
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

// latest returns what is known of a path: its last body, the error of the last request, and when that body came.
export const latest = (path) => answers.get(path) ?? {};

// ask requests each path that is due, calls changed after each answer, and forgets all other paths.
export function ask(paths, every, changed) {
  for (const path of answers.keys()) {
    if (!paths.includes(path)) answers.delete(path);
  }
  for (const path of paths) {
    if (!answers.has(path)) answers.set(path, { readAt: Date.now(), endedAt: 0 });
    const answer = answers.get(path);
    if (answer.asking || Date.now() - answer.endedAt < every) continue;
    answer.asking = true;
    get(path)
      .then((body) => ({ body, error: undefined, readAt: Date.now() }), (error) => ({ error }))
      .then((result) => {
        Object.assign(answer, result, { asking: false, endedAt: Date.now() });
        changed();
      });
  }
}
