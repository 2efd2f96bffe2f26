// @ts-check

import { pause, run, tables } from './api.js';
import { card, count, element, note, table, timeText, Trouble } from './dom.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {{title: string, numeric?: boolean, show: (row: Row) => Child}} Field */

const REFRESH_MILLIS = 2000;
const RECENT_MILLIS = 600_000;
const MAX_ROWS = 200;
const REJECTED_ROWS = 5;

/** @type {(title: string, column: string) => Field} */
const text = (title, column) => ({ title, show: (row) => String(row[column] ?? '') });

/** @type {(title: string, column: string) => Field} */
const number = (title, column) => ({ title, numeric: true, show: (row) => (row[column] == null ? '' : count(row[column])) });

/** @type {(title: string, column: string) => Field} */
const size = (title, column) => ({
  title,
  numeric: true,
  show: ({ [column]: bytes }) => (bytes == null ? '' : bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`),
});

/** @type {(tone: string, words: string) => Child} */
const badge = (tone, words) => element('span', { className: `badge ${tone}` }, words.toLowerCase());

/** @type {Record<string, string>} */
const TONES = { running: 'good', starting: 'good', degraded: 'warn', paused: 'warn' };

/** @type {Field} */
const STATUS = { title: 'Status', show: (row) => badge(TONES[row.status] ?? 'bad', row.status) };

/** @type {Field} */
const LAST_ERROR = { title: 'Last error', show: (row) => element('span', { className: 'bad' }, row.last_error ?? '') };

/** @type {(name: string, page: string, parameters: Record<string, string>) => Child} */
const link = (name, page, parameters) => element('a', { href: `#${page}?${new URLSearchParams(parameters)}` }, name);

/** @type {(title: string, fields: Field[], rows: Row[], whenEmpty: string) => Child} */
function listing(title, fields, rows, whenEmpty) {
  const shown = fields.filter((field) => field !== LAST_ERROR || rows.some((row) => row.last_error));
  const body = rows.slice(0, MAX_ROWS).map((row) => shown.map((field) => field.show(row)));
  return card(
    rows.length > MAX_ROWS ? [title, note(`the first ${MAX_ROWS}`)] : title,
    rows.length ? table(shown, body) : note(whenEmpty));
}

/** @type {(label: string, figure: string, tone?: string) => Child} */
const tile = (label, figure, tone = '') => element('section', {}, note(label), element('b', { className: tone }, figure));

/** Turns the streams' row counts into rates, from one refresh to the next. */
class Rates {
  /** @type {Map<string, number>} */
  #offsets = new Map();
  #takenAt = 0;

  /** @param {Row[]} streams */
  addTo(streams) {
    const seconds = (performance.now() - this.#takenAt) / 1000;
    for (const stream of streams) {
      const before = this.#offsets.get(stream.name);
      stream.rate = before === undefined ? null : Math.max(0, Math.round((stream.next_offset - before) / seconds));
    }
    this.#offsets = new Map(streams.map((stream) => [stream.name, stream.next_offset]));
    this.#takenAt = performance.now();
  }
}

/** @type {(rates: Rates, signal: AbortSignal) => Promise<Child[]>} */
async function overview(rates, signal) {
  const known = await tables(signal);
  /** @param {string} name */
  const system = async (name) => (await run(`SELECT * FROM sys.${name}`, signal)).rows;
  const [streams, detectors, alerts, connectors, troubles, rejected, open, total] = await Promise.all([
    ...['streams', 'detectors', 'alerts', 'connectors', 'troubles'].map(system),
    system(`rejected_rows ORDER BY arrived DESC LIMIT ${REJECTED_ROWS}`),
    system(`open_alerts ORDER BY since DESC LIMIT ${MAX_ROWS + 1}`),
    run('SELECT count(*) AS n FROM sys.open_alerts', signal).then(({ rows }) => rows),
  ]);
  rates.addTo(streams);
  /** @type {(title: string, column: string) => Field} */
  const rule = (title, column) => ({
    title,
    show: (row) => link(row[column], 'sql', {
      q: `SELECT * FROM ${known.find(({ name, kind }) => name === row[column] && kind !== 'SYSTEM')?.sql} ORDER BY _offset DESC LIMIT 100`,
    }),
  });
  const progress = [number('Keys', 'key_count'), number('Rows', 'row_count'), number('Late', 'late_count')];
  const rejecting = rejected.some((row) => Date.now() - Date.parse(row.arrived) < RECENT_MILLIS);
  const [health, tone] = troubles.length ? [`${count(troubles.length)} failing`, 'bad'] : rejecting ? ['Rejecting rows', 'warn'] : ['Good', 'good'];
  return [
    element('div', { className: 'tiles' },
      tile('Open alerts', count(total[0].n), total[0].n ? 'bad' : ''),
      tile('Anomalies', count(detectors.reduce((sum, row) => sum + row.anomaly_count, 0))),
      tile('Rows a second', streams.some((row) => row.rate === null) ? '…' : count(streams.reduce((sum, row) => sum + row.rate, 0))),
      tile('Health', health, tone)),
    troubles.length ? listing("Tufa's own trouble", [text('Name', 'name'), STATUS, text('Kind', 'kind'), text('Cause', 'cause')], troubles, '') : '',
    listing('Open alerts', [
      rule('Alert', 'name'),
      text('Key', 'key'),
      { title: 'Severity', show: (row) => badge(/critical|error|fatal|page/i.test(row.severity) ? 'bad' : 'warn', row.severity) },
      { title: 'Since (UTC)', show: (row) => timeText(row.since) },
      text('Details', 'details'),
    ], open, 'None is open.'),
    listing('Streams', [
      { title: 'Name', show: (row) => (row.time_column ? link(row.name, 'chart', { stream: row.name }) : row.name) },
      text('Time column', 'time_column'), number('Rows', 'row_count'), number('Rows a second', 'rate'), size('Size', 'size_bytes'),
    ], streams, 'There are none yet. Make one on the SQL page with CREATE STREAM.'),
    listing('Detectors', [
      rule('Name', 'name'), STATUS, text('Metrics', 'metrics'), ...progress,
      number('Anomalies', 'anomaly_count'), size('Memory', 'memory_bytes'), LAST_ERROR,
    ], detectors, "There are none yet. Open a stream's chart to try a rule on its history."),
    alerts.length ? listing('Alerts', [rule('Name', 'name'), STATUS, ...progress, number('Open', 'open_count'), size('Memory', 'memory_bytes'), LAST_ERROR], alerts, '') : '',
    connectors.length ? listing('Sources and sinks', [
      text('Name', 'name'), STATUS, text('Kind', 'kind'), text('Type', 'type'), number('Rows', 'row_count'),
      number('Behind', 'lag_rows'), number('Rejected', 'rejected_count'), LAST_ERROR,
    ], connectors, '') : '',
    rejected.length ? listing('Latest rejected rows', [
      text('By', 'name'),
      { title: 'Arrived (UTC)', show: (row) => timeText(row.arrived ?? '') },
      text('Row', 'content'),
      { title: 'Cause', show: (row) => element('span', { className: 'bad' }, row.cause) },
    ], rejected, '') : '',
  ];
}

/** @type {import('./app.js').Page} */
export async function showOverview(box, _, leaving) {
  const trouble = new Trouble();
  const cards = element('div');
  const rates = new Rates();
  box.append(trouble.box, cards);
  for (; !leaving.aborted; await pause(REFRESH_MILLIS)) {
    // Someone who has selected text is about to copy it.
    if (!document.hidden && getSelection()?.type !== 'Range') {
      await overview(rates, leaving).then((fresh) => {
        update(cards, element('div', {}, ...fresh));
        trouble.box.textContent = '';
      }, (failure) => trouble.show(failure));
    }
  }
}

/**
 * Replaces only what differs, which keeps scroll positions, the focus and a click in progress.
 * @type {(old: Node, fresh: Node) => void}
 */
function update(old, fresh) {
  if (old.childNodes.length === fresh.childNodes.length && old.cloneNode().isEqualNode(fresh.cloneNode())) {
    [...fresh.childNodes].forEach((child, i) => update(old.childNodes[i], child));
  } else if (old instanceof Element && old.cloneNode().isEqualNode(fresh.cloneNode())) {
    old.replaceChildren(...fresh.childNodes);
  } else {
    old.parentNode?.replaceChild(fresh, old);
  }
}
