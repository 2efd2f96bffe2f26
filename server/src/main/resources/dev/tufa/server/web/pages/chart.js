// A stream: its fleet of keys, or the charts of one key.
import { Fragment, h } from 'preact';
import { THRESHOLD } from '../chart/plot.js';
import { valuesOf } from '../chart/rule-text.js';
import { KeyCharts, sparkline } from '../chart/view.js';
import { ageText, counted, keyText, scoreText } from '../format.js';
import { useLive, useOutline } from '../live.js';
import { amend, go, keyOf, link, namesOf } from '../route.js';
import { anchor, badge, heading, loaded, note, offsetOf, pager, Search, section, select, toggles } from '../ui.js';
import { IncidentTable } from './incidents.js';

const PAGE_KEYS = 48;
const OPEN_INCIDENTS = 5;

/** @param {Entry[]} objects those that can be charted, streams first */
export const chartable = (objects) =>
  ['stream', 'view'].flatMap((kind) => objects.filter((entry) => entry.isTimed && entry.kind === kind));

/** @param {PageProps & {outline: Outline, keys: string[], value: string}} props */
function Fleet({ query, status, outline, keys, value }) {
  const stream = outline.name;
  const fleet = useLive('fleet', { stream, keys, value, search: query.q, offset: offsetOf(query), limit: PAGE_KEYS });
  /** @param {{member: Member, trace: Trace}} item */
  function card({ member: { key, open, score, rows, newest }, trace }) {
    const href = link('chart', { stream, key: JSON.stringify(key), values: JSON.stringify([value]) });
    return h(
      'a',
      { class: 'member', key: href, href },
      h(
        'div',
        { class: 'tools' },
        h(
          'strong',
          { title: keyText(key) },
          Object.values(key)
            .map((text) => text ?? 'NULL')
            .join(', '),
        ),
        open > 0 && badge(`${open} open`, 'warn'),
        score === null ? badge('no score') : badge(scoreText(score), score >= THRESHOLD ? 'bad' : ''),
      ),
      sparkline(trace),
      h(
        'span',
        { class: 'note' },
        rows ? counted(rows, 'row') : 'No recent values',
        newest !== null && `, the newest ${ageText(newest, status.now)}`,
      ),
    );
  }
  return loaded(fleet, ({ items, total, scoredRows }) => [
    note(
      total === 0
        ? query.q
          ? 'No key matches.'
          : 'There are no rows yet.'
        : `${counted(total, 'key')}: those with open incidents first, then by the highest score in their recent rows. From 0.5 a score is an anomaly.`,
      scoredRows !== null &&
        ` Only the newest ${counted(scoredRows, 'row')} of the stream are scored and counted here.`,
    ),
    h('div', { class: 'fleet' }, items.map(card)),
    pager(query, total, 'skip', PAGE_KEYS),
  ]);
}

/** @param {PageProps & {outline: Outline, objects: Entry[]}} props */
function Stream(props) {
  const { query, status, outline, objects } = props;
  const stream = outline.name;
  const picked = keyOf(query.key);
  const guessed = outline.columns.filter(({ role }) => role === 'key').map(({ name }) => name);
  const keys = picked ? Object.keys(picked) : (namesOf(query.by) ?? guessed);
  const numbers = valuesOf(outline)
    .map(({ name }) => name)
    .filter((name) => !keys.includes(name));
  const values = namesOf(query.values) ?? numbers.slice(0, 1);
  const key = picked ?? (keys.length ? null : {});
  const discrete = outline.columns
    .filter(({ isDiscrete, name }) => isDiscrete || keys.includes(name))
    .map(({ name }) => name);
  const rules = objects.filter(({ source }) => source === stream);
  const unmarked = rules.filter((rule) => keys.some((name) => !rule.keys.includes(name)));
  const by = JSON.stringify(keys);
  const open = useLive('incidents', key && { key, source: stream, limit: OPEN_INCIDENTS }).data;
  const splitter =
    discrete.length > 0 &&
    toggles('Keys', discrete, keys, (names) => amend({ by: JSON.stringify(names), key: null, skip: null }));
  return h(
    Fragment,
    null,
    heading(
      picked && keys.length
        ? [anchor(link('chart', { stream, by }), stream), ' ', h('span', { class: 'faint' }, keyText(picked))]
        : stream,
      select(
        'Stream',
        stream,
        chartable(objects).map(({ name }) => name),
        (name) => go(link('chart', { stream: name })),
      ),
      anchor(link('rule', { stream, by, value: values[0], key: query.key }), 'New alert', 'button primary'),
    ),
    open &&
      open.total > 0 &&
      section(
        counted(open.total, 'open incident'),
        open.total > OPEN_INCIDENTS && anchor(link('incidents', { q: keyText(key ?? {}) }), 'All of them'),
        h(IncidentTable, { incidents: open.items, status }),
      ),
    numbers.length === 0 && note('There is no column of numbers to draw.'),
    h(
      'section',
      null,
      key
        ? [
            h(
              'div',
              { class: 'tools' },
              toggles('Columns', numbers, values, (names) => amend({ values: JSON.stringify(names) })),
              keys.length === 0 && splitter,
            ),
            h(KeyCharts, { query, now: status.now, stream, keyValues: key, values }),
          ]
        : [
            h(
              'div',
              { class: 'tools' },
              h(Search, { query, label: 'Search keys' }),
              numbers.length > 1 &&
                select('Value', values[0] ?? '', numbers, (name) => amend({ values: JSON.stringify([name]) })),
              splitter,
            ),
            values.length > 0 && h(Fleet, { ...props, keys, value: values[0] }),
          ],
    ),
    key &&
      rules.length > 0 &&
      section(
        'Rules on this stream',
        anchor(link('rules', { q: stream }), counted(rules.length, 'rule')),
        h(
          'div',
          { class: 'tools' },
          rules.slice(0, 30).map(({ name }) => anchor(link('rule', { name, key: query.key }), name, 'button')),
        ),
        unmarked.length > 0 &&
          note(
            `Not marked above, since they do not tell these keys apart: ${unmarked
              .slice(0, 10)
              .map(({ name }) => name)
              .join(', ')}.`,
          ),
      ),
  );
}

/** @param {PageProps} props */
export function ChartPage(props) {
  const objects = useLive('objects', {});
  const stream = props.query.stream ?? chartable(objects.data ?? [])[0]?.name;
  const outline = useOutline(stream);
  return loaded(objects, (all) =>
    stream
      ? loaded(outline, (known) => h(Stream, { ...props, outline: known, objects: all }))
      : [heading('Fleet'), note('There is no stream with a time column yet. ', anchor('#start', 'Add data'), '.')],
  );
}
