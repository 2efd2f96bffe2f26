import { Fragment, h } from 'preact';
import { exactly, run } from '../api.js';
import { columnsOf } from '../chart/rule-text.js';
import { KeyCharts } from '../chart/view.js';
import { ageText, counted, exact, keyText } from '../format.js';
import { useLive, useOutline } from '../live.js';
import { keyOf, link } from '../route.js';
import {
  anchor,
  badge,
  button,
  errorBox,
  heading,
  loaded,
  note,
  section,
  statusBadge,
  table,
  time,
  unlessReader,
  useAction,
} from '../ui.js';
import { acknowledge, IncidentTable, severityBadge, stateOf } from './incidents.js';

const SHELVES = ['30 minutes', '2 hours', '8 hours', '7 days'];

const OTHERS = 10;

/** @type {Record<Delivery['steps'][0]['outcome'], [text: string, tone: string]>} */
const OUTCOMES = {
  DELIVERED: ['delivered', 'good'],
  WAITING: ['waiting', 'warn'],
  REJECTED: ['refused', 'bad'],
  PASSED: ['not waiting; no record from before the sink last started', ''],
};

/** @param {string} details a JSON object */
function measures(details) {
  const pairs = Object.entries(JSON.parse(details || '{}', exactly)).map(([name, value]) => [
    h('dt', null, name),
    h(
      'dd',
      null,
      typeof value === 'number'
        ? exact(value)
        : value instanceof Object
          ? JSON.stringify(value)
          : String(value ?? 'NULL'),
    ),
  ]);
  return h('dl', null, pairs);
}

/** @param {{incident: Incident, status: Status}} props */
function Actions({ incident, status }) {
  const { act, isBusy, error } = useAction();
  const { ruleSql, where, acknowledgement, shelvedUntil } = incident;
  const state = { disabled: isBusy, ...unlessReader(status) };
  /** @param {string} duration */
  const shelve = (duration) => act(() => run(`ALTER ALERT ${ruleSql} SHELVE WHERE ${where} FOR ${duration}`));
  const unshelve = () =>
    confirm(`This ends every shelf of ${incident.rule}, also those of its other keys.`) &&
    act(() => run(`ALTER ALERT ${ruleSql} UNSHELVE`));
  return h(
    Fragment,
    null,
    h(
      'div',
      { class: 'tools' },
      !acknowledgement && button('Acknowledge', () => act(() => acknowledge(incident)), { class: 'primary', ...state }),
      h('span', { class: 'note' }, 'Shelve for'),
      h(
        'div',
        { class: 'joined' },
        SHELVES.map((duration) => button(duration, () => shelve(duration), state)),
      ),
      shelvedUntil !== null && button('Unshelve', unshelve, state),
    ),
    note('Acknowledging ends the reminders. Shelving keeps this key from all sinks for a time.'),
    errorBox(error),
  );
}

/** @param {{incident: Incident}} props */
function Deliveries({ incident: { rule, key, since, shelvedUntil } }) {
  /** @param {Delivery} delivery */
  const steps = (delivery) =>
    delivery.steps.length === 0
      ? note(
          shelvedUntil
            ? 'Held back by the shelf'
            : 'Not sent: it was shelved, is not picked by the sink, or is older than its records',
        )
      : delivery.steps.map(({ state, outcome, cause }) =>
          h('div', null, state === 'RAISED' ? 'Raise ' : 'Clear ', badge(...OUTCOMES[outcome]), cause && ` ${cause}`),
        );
  /** @param {Delivery} delivery */
  const health = ({ status, lastError }) => [
    statusBadge(status),
    status !== 'running' && h('div', { class: 'bad clip' }, lastError),
  ];
  return loaded(useLive('deliveries', { rule, key, since }), (deliveries) =>
    deliveries.length === 0
      ? note('No sink reads this alert, so it tells nobody. The SQL page has an example that sends alerts to Slack.')
      : table(deliveries, [
          ['Sink', ({ sink, type }) => [h('strong', null, sink), ` ${type}`]],
          ['This incident', steps],
          ['Sink now', health],
        ]),
  );
}

/** @param {PageProps & {incident: Incident, entry: Entry | undefined}} props */
function Details({ incident, entry, query, status }) {
  const { rule, key, since, clear, source } = incident;
  const outline = useOutline(source);
  const others = useLive('incidents', { state: 'all', rule, key, newestFirst: true, limit: OTHERS + 1 });
  const text = entry?.definition ?? '';

  /** @type {Span} */
  const around = [since, clear?.time ?? since];
  const when = [time(since), ` (${ageText(since, status.now)})`];
  return h(
    Fragment,
    null,
    heading(
      [rule, ' ', h('span', { class: 'faint' }, keyText(key))],
      anchor(link('rule', { name: rule }), 'Edit the rule', 'button'),
    ),
    h(
      'section',
      null,
      h('p', { class: 'message' }, incident.message),
      h(
        'div',
        { class: 'tools', id: 'state' },
        severityBadge(incident),
        h('span', null, 'Raised ', when),
        h('strong', null, stateOf(incident)),
      ),
      !clear && h(Actions, { incident, status }),
    ),
    section(
      'Around that time',
      anchor(link('chart', { stream: source, key: JSON.stringify(key) }), 'All of this key'),
      loaded(
        outline,
        (known) =>
          entry &&
          h(KeyCharts, {
            query,
            now: status.now,
            stream: source,
            keyValues: key,
            values: columnsOf(text, known, key),
            rule: { name: rule, text },
            around,
          }),
      ),
    ),
    h(
      'div',
      { class: 'pair' },
      section(
        'Why it was raised',
        null,
        measures(incident.details),
        clear && [note('At its clear, ', time(clear.time), ':'), measures(clear.details)],
        note('The rule as it is now:'),
        h('pre', null, text),
      ),
      section('Deliveries', null, h(Deliveries, { incident })),
    ),
    section(
      'Other incidents of this key',
      null,
      loaded(others, ({ items, total }) => {
        const incidents = items.filter((other) => other.since !== since).slice(0, OTHERS);
        const all = link('incidents', { state: 'all', rule, q: keyText(key), order: 'newest' });
        if (incidents.length === 0) return note('This is its only one.');
        return [
          h(IncidentTable, { incidents, status }),
          total > OTHERS + 1 && note(anchor(all, `All ${counted(total, 'incident')}`)),
        ];
      }),
    ),
  );
}

/** @param {PageProps} props */
export function IncidentPage(props) {
  const { rule = '', key, since } = props.query;
  const found = useLive('incidents', { state: 'all', rule, key: keyOf(key) ?? {}, since: Number(since), limit: 1 });
  const entry = useLive('objects', {}).data?.find(({ name }) => name.toLowerCase() === rule.toLowerCase());
  return loaded(found, ({ items: [incident] }) =>
    incident && rule
      ? h(Details, { ...props, incident, entry })
      : errorBox('There is no such incident. Its alert may have been dropped, or its rows are no longer kept.'),
  );
}
