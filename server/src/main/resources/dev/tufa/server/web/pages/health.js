import { Fragment, h } from 'preact';
import { counted, exact } from '../format.js';
import { useLive } from '../live.js';
import { link } from '../route.js';
import {
  anchor,
  heading,
  loaded,
  matches,
  note,
  pageOf,
  pager,
  Search,
  section,
  statusBadge,
  table,
  time,
} from '../ui.js';
import { tile } from './incidents.js';
import { RULE_KINDS } from './rules.js';

const CONNECTORS = `SELECT name, kind, type, stream_name, status, lag_rows, row_count, rejected_count, last_error, last_error_time
FROM sys.connectors ORDER BY status = 'running', name`;
const REJECTED = 'SELECT name, arrived, cause, content FROM sys.rejected_rows ORDER BY arrived DESC';

/** @param {Rows} result as objects */
const records = ({ columns, rows }) =>
  rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));

/** @param {unknown} value */
const number = (value) => value !== null && exact(Number(value));

/** @param {unknown} value */
const instant = (value) => value !== null && time(Date.parse(String(value)));

/** @type {(troubles: Trouble[], query: Query) => Child} */
function troubleList(troubles, query) {
  /** @param {Trouble} trouble */
  const subject = ({ kind, name }) => [
    `${kind} `,
    RULE_KINDS.includes(kind) ? anchor(link('rule', { name }), name) : name,
  ];
  return section(
    'In trouble',
    null,
    table(pageOf(troubles, query, 'skipTroubles'), [
      ['Status', ({ status }) => statusBadge(status), 'bare'],
      ['What', subject],
      ['Cause', ({ cause }) => cause, 'main'],
    ]),
    pager(query, troubles.length, 'skipTroubles'),
  );
}

/** @type {(result: Rows, query: Query) => Child} */
function connectorList(result, query) {
  const all = records(result).filter((row) => matches(query, ...Object.values(row)));
  if (all.length === 0)
    return note(query.q ? 'None matches.' : 'There are none. Without a sink, nobody is told of an incident.');
  /** @param {Record<string, unknown>} row */
  const describe = (row) => [
    h('strong', null, String(row.name)),
    row.type !== null && ` ${row.type} ${row.kind}, ${row.kind === 'sink' ? 'from' : 'into'} ${row.stream_name}`,
    row.last_error !== null &&
      h(
        'div',
        { class: row.status === 'running' ? 'note' : 'bad' },
        'Last error ',
        instant(row.last_error_time),
        `: ${row.last_error}`,
      ),
  ];
  return [
    table(pageOf(all, query, 'skipConnectors'), [
      ['Status', ({ status }) => statusBadge(String(status)), 'bare'],
      ['Name', describe, 'main'],
      ['Rows', (row) => number(row.row_count), 'number'],
      ['Waiting', (row) => number(row.lag_rows), 'number'],
      [
        'Rejected',
        (row) => h('span', { class: row.rejected_count ? 'bad' : '' }, number(row.rejected_count)),
        'number',
      ],
    ]),
    pager(query, all.length, 'skipConnectors'),
  ];
}

/** @type {(objects: Entry[], query: Query) => Child} */
function dataList(objects, query) {
  const all = objects.filter(
    ({ kind, name }) => ![...RULE_KINDS, 'source', 'sink', 'system'].includes(kind) && matches(query, name, kind),
  );
  if (all.length === 0) return note(query.q ? 'None matches.' : 'There are none.');
  /** @param {Entry} entry */
  const href = ({ isTimed, name, sql }) =>
    isTimed ? link('chart', { stream: name }) : link('sql', { q: `SELECT * FROM ${sql}` });
  return [
    table(pageOf(all, query), [
      [
        'Name',
        (entry) => [
          anchor(href(entry), h('strong', null, entry.name)),
          h('code', { class: 'note clip' }, entry.columns.join(', ')),
        ],
        'main',
      ],
      ['Kind', ({ kind }) => kind],
      ['Rows', ({ rows }) => number(rows), 'number'],
    ]),
    pager(query, all.length),
  ];
}

/** @param {Rows} result */
const rejectedList = (result) =>
  result.rows.length === 0
    ? note('There are none.')
    : table(records(result), [
        ['By', ({ name }) => String(name)],
        ['At', ({ arrived }) => instant(arrived)],
        [
          'Cause',
          ({ cause, content }) => [
            h('div', { class: 'clip' }, String(cause)),
            h('code', { class: 'note clip' }, String(content)),
          ],
          'main',
        ],
      ]);

/** @param {PageProps} props */
export function HealthPage({ query, status }) {
  const objects = useLive('objects', {});
  const connectors = useLive('sql', { sql: CONNECTORS });
  const rejected = useLive('sql', { sql: `${REJECTED} LIMIT 10` });
  const troubles = status.troubles
    .filter((trouble) => matches(query, ...Object.values(trouble)))
    .sort((a, b) => a.severity.localeCompare(b.severity));

  /** @type {(title: string, kinds: string[], href: string) => Child} */
  function group(title, kinds, href) {
    const total = objects.data?.filter(({ kind }) => kinds.includes(kind)).length;
    const failing = status.troubles.filter(({ kind }) => kinds.includes(kind)).length;
    if (failing) return tile(title, `${exact(failing)} in trouble`, 'bad', href);
    return tile(title, total ? `${exact(total)} good` : total === 0 ? 'None' : '…', total ? 'good' : '', href);
  }
  const disk = status.troubles.find(({ kind }) => kind === 'disk')?.status;
  return h(
    Fragment,
    null,
    heading('Health', h(Search, { query, label: `Search ${counted(status.objects, 'object')}` })),
    h(
      'div',
      { class: 'tiles' },
      group('Rules', RULE_KINDS, '#rules'),
      group('Sources', ['source'], link('health', { q: 'source' })),
      group('Sinks', ['sink'], link('health', { q: 'sink' })),
      group('Streams, tables and views', ['stream', 'table', 'view', 'materialized view'], '#health'),
      tile(
        'Disk',
        disk ?? (status.isDurable ? 'Has room' : 'Not in use'),
        disk ? 'bad' : status.isDurable ? 'good' : '',
        '#health',
      ),
    ),
    troubles.length > 0 && troubleList(troubles, query),
    section(
      'Sources and sinks',
      null,
      loaded(connectors, (result) => connectorList(result, query)),
    ),
    section(
      'Streams, tables and views',
      null,
      loaded(objects, (all) => dataList(all, query)),
    ),
    section(
      'The latest rejected rows',
      anchor(link('sql', { q: REJECTED }), 'All of them'),
      loaded(rejected, rejectedList),
    ),
  );
}
