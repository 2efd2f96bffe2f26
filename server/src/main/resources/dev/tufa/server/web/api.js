import { home } from './route.js';

/** The server did not answer, or is stopping, so trying again may help. */
export class Unreachable extends Error {
  constructor(message = 'The server cannot be reached.') {
    super(message);
  }
}

/**
 * @param {string} path
 * @param {BodyInit} body
 * @param {RequestInit} [options]
 */
export async function post(path, body, options = {}) {
  const response = await fetch(new URL(path, home), { method: 'POST', body, ...options }).catch(() => {
    throw new Unreachable();
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  if (!answer?.error) throw new Unreachable(`The server cannot be reached: HTTP ${response.status}.`);
  throw failure(answer.error);
}

/** @param {{code: string, message: string}} error */
const failure = ({ code, message }) => (code === 'CONNECTION' ? new Unreachable(message) : new Error(message));

/**
 * Keeps a number as text where a double would lose digits of it.
 * @type {(key: string, value: unknown, context?: {source: string}) => unknown}
 */
export const exactly = (_, value, context) =>
  typeof value === 'number' && context && context.source.replace(/\D/g, '').length > 15 ? context.source : value;

/**
 * Runs a statement, and yields its result; a live query's in parts.
 * @param {string} sql
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Partial<Rows> & {count?: number, warnings?: string[], isLive: boolean}>}
 */
export async function* follow(sql, signal, maxRows = 0) {
  const response = await post('api/sql', JSON.stringify({ sql, maxRows }), { signal });
  const isLive = response.headers.get('Content-Type')?.includes('ndjson') ?? false;
  for await (const line of lines(response)) {
    // An object lists members with names like "1" first, whatever their place.
    const { error, rows, ...rest } = JSON.parse(line.replace(/([{,]"\d+)":/g, '$1 ":'), exactly);
    if (error) throw failure(error);
    yield { ...rest, isLive, rows: rows?.map(Object.values) };
  }
}

/** @param {Response} response */
async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  while (reader) {
    const { done, value } = await reader.read().catch(() => {
      throw new Unreachable();
    });
    if (done) return;
    const parts = value.split('\n');
    parts[0] = rest + parts[0];
    rest = parts.pop() ?? '';
    yield* parts;
  }
}

/**
 * Runs a statement that ends.
 * @param {string} sql
 * @param {AbortSignal} [signal]
 */
export async function run(sql, signal) {
  for await (const { columns = [], rows = [] } of follow(sql, signal)) return { columns, rows };
  throw new Unreachable();
}

/**
 * @template {keyof Answers} N
 * @param {N} name a route under /console/, or `sql` for a query
 * @param {Record<string, unknown>} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[N]>}
 */
export async function ask(name, request, signal) {
  if (name === 'sql') return /** @type {Answers[N]} */ (await run(String(request.sql), signal));
  const response = await post(`console/${name}`, JSON.stringify(request), { signal });
  return response.json().catch(() => {
    throw new Unreachable();
  });
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Counts an error's place from the start of the whole text.
 * @param {unknown} error
 * @param {Place} start of the statement that failed
 * @returns {Fault}
 */
export function faultOf(error, start = { line: 1, column: 1 }) {
  const [, line, column, rest] = /^Line (\d+), column (\d+): (.*)/s.exec(messageOf(error)) ?? [];
  if (!line) return { message: messageOf(error), place: null };
  const place = within(start, { line: Number(line), column: Number(column) });
  return { message: `Line ${place.line}, column ${place.column}: ${rest}`, place };
}

/** @type {(start: Place, place: Place) => Place} */
export const within = (start, { line, column }) => ({
  line: start.line + line - 1,
  column: line === 1 ? start.column + column - 1 : column,
});

/** @param {number} millis */
export const pause = (millis) => new Promise((resume) => setTimeout(resume, millis));
