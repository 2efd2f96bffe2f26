import { Fragment, h } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { post } from '../api.js';
import { Chart } from '../chart/view.js';
import { localTime } from '../store.js';
import { button, Copy, errorBox, note, time, toggle, useAction } from '../ui.js';

const MOST_CHARTS = 12;
const NUMERIC = /^(INTEGER|BIGINT|DOUBLE|DECIMAL[^ ]*( \d+\))?)$/;

/** @type {(value: unknown, type: string) => Child} */
function cell(value, type) {
  if (value === null) return h('i', { class: 'null' }, 'NULL');
  if (type.startsWith('TIMESTAMP') && typeof value === 'string' && !Number.isNaN(Date.parse(value)))
    return time(Date.parse(value));
  return h('div', { class: 'clip' }, typeof value === 'object' ? JSON.stringify(value) : String(value));
}

/** @param {Rows} result */
function grid({ columns, rows }) {
  const classes = columns.map(({ type }) => (NUMERIC.test(type) ? 'number' : ''));
  const head = columns.map(({ name, type }, i) => h('th', { scope: 'col', class: classes[i], title: type }, name));
  /** @param {unknown[]} row */
  const line = (row) =>
    h(
      'tr',
      null,
      columns.map(({ type }, i) => h('td', { class: classes[i] }, cell(row[i], type))),
    );
  return h(
    'div',
    { class: 'scroll tall', tabIndex: 0 },
    h('table', { id: 'results' }, h('thead', null, h('tr', null, head)), h('tbody', null, rows.map(line))),
  );
}

/**
 * One chart for each number column and each combination of the texts, against the first time column.
 * @param {{result: Rows}} props
 */
function Charts({ result: { columns, rows } }) {
  const [range, setRange] = useState(/** @type {Span | null} */ (null));
  const timeColumn = columns.findIndex(({ type }) => /^(TIMESTAMP|DATE)/.test(type));
  const points = rows
    .map((row, i) => ({ row, at: timeColumn < 0 ? i + 1 : Date.parse(String(row[timeColumn])) }))
    .filter(({ at }) => !Number.isNaN(at))
    .sort((a, b) => a.at - b.at);
  const groups = Map.groupBy(points, ({ row }) =>
    timeColumn < 0 ? '' : row.filter((_, i) => columns[i].type.startsWith('VARCHAR')).join(', '),
  );
  const series = [...groups].flatMap(([key, own]) =>
    columns.flatMap(({ name, type }, column) =>
      NUMERIC.test(type) ? { title: key ? `${key}: ${name}` : name, own, column } : [],
    ),
  );
  const figures = series.slice(0, MOST_CHARTS).map(({ title, own, column }) => {
    const value = own.map(({ row }) => (Number.isFinite(Number(row[column] ?? NaN)) ? Number(row[column]) : null));
    const unscored = { anomalies: 0, expected: [], lower: [], upper: [], score: [], kind: [] };
    const trace = { ...unscored, rows: own.length, time: own.map(({ at }) => at), value };
    const scene = { trace, range, hasBand: false, marks: [], limits: [] };
    return h(
      'figure',
      null,
      h('figcaption', null, h('strong', null, title)),
      h(Chart, { ...scene, height: 220, isTimed: timeColumn >= 0, onZoom: setRange }),
    );
  });
  return h(
    Fragment,
    null,
    series.length === 0 && note('A chart needs rows with a column of numbers.'),
    series.length > MOST_CHARTS && note(`The first ${MOST_CHARTS} of ${series.length} series are drawn.`),
    figures,
  );
}

/** @param {string} sql is run again, so that the file has every row */
async function csv(sql) {
  const response = await post('api/sql', JSON.stringify({ sql }), { headers: { Accept: 'text/csv' } });
  return response.blob();
}

/** @param {{result: Rows & {sql: string | null}}} props */
export function Result({ result }) {
  const [isChart, setChart] = useState(false);
  const { act, isBusy, error } = useAction();
  const { sql } = result;
  // The page is drawn again at every key and every poll, and a thousand rows need not be.
  const table = useMemo(() => grid(result), [result, localTime.value]);
  /** @param {string} query */
  async function download(query) {
    const href = URL.createObjectURL(await csv(query));
    Object.assign(document.createElement('a'), { href, download: 'result.csv' }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return h(
    'section',
    null,
    h(
      'header',
      null,
      h(
        'div',
        { class: 'joined' },
        toggle('Table', !isChart, () => setChart(false)),
        toggle('Chart', isChart, () => setChart(true)),
      ),
      sql &&
        h(
          'div',
          { class: 'tools end' },
          h(Copy, { label: 'Copy as CSV', text: async () => (await csv(sql)).text() }),
          button('Download CSV', () => act(() => download(sql)), {
            disabled: isBusy,
            title: 'Runs the query again, for all its rows',
          }),
        ),
    ),
    errorBox(error),
    isChart ? h(Charts, { result }) : table,
  );
}
