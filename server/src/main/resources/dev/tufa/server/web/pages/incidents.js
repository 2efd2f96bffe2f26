import { Fragment, h } from 'preact';
import { run } from '../api.js';
import { ageText, counted, durationText, exact, keyText } from '../format.js';
import { doubt, useLive } from '../live.js';
import { amend, incidentLink, link } from '../route.js';
import {
  anchor,
  badge,
  button,
  errorBox,
  heading,
  loaded,
  note,
  offsetOf,
  PAGE_ITEMS,
  pager,
  Search,
  select,
  table,
  time,
  unlessReader,
  useAction,
} from '../ui.js';

/** @type {[string, string][]} */
const STATES = [
  ['open', 'Open'],
  ['critical', 'Open and critical'],
  ['unhandled', 'Needing attention'],
  ['acknowledged', 'Acknowledged'],
  ['shelved', 'Shelved'],
  ['past', 'Past'],
  ['all', 'Open and past'],
];

/** @param {Incident} incident */
export const severityBadge = ({ severity, rank, clear }) =>
  badge(severity, clear ? '' : ['bad solid', 'bad', 'warn', ''][rank]);

/** @param {Incident} incident */
export function stateOf({ clear, since, acknowledgement, shelvedUntil }) {
  if (clear) return ['Cleared ', h('span', { class: 'note whole' }, `after ${durationText(clear.time - since)}`)];
  const marks = [
    acknowledgement && h('div', null, `Acknowledged by ${acknowledgement.user}`),
    shelvedUntil !== null && h('div', null, 'Shelved until ', time(shelvedUntil - (shelvedUntil % 1000))),
  ];
  return marks.some(Boolean) ? marks : 'Open';
}

/** @param {Incident} incident */
export const acknowledge = ({ ruleSql, where }) => run(`ALTER ALERT ${ruleSql} ACKNOWLEDGE WHERE ${where}`);

/** @param {{incidents: Incident[], status: Status}} props */
export function IncidentTable({ incidents, status }) {
  const { act, isBusy, error } = useAction();
  /** @param {Incident} incident */
  const title = (incident) => [
    anchor(incidentLink(incident), [h('strong', null, incident.rule), ' ', keyText(incident.key)], 'clip'),
    h('div', { class: 'note clip' }, incident.message),
  ];
  /** @param {Incident} incident */
  const action = (incident) =>
    !incident.clear &&
    !incident.acknowledgement &&
    button('Acknowledge', () => act(() => acknowledge(incident)), { disabled: isBusy, ...unlessReader(status) });
  return h(
    Fragment,
    null,
    errorBox(error),
    table(
      incidents,
      [
        ['Severity', severityBadge, 'bare'],
        ['Incident', title, 'main'],
        ['Raised', ({ since }) => [time(since), h('div', { class: 'note' }, ageText(since, status.now))]],
        ['State', stateOf],
        ['', action, 'bare'],
      ],
      incidentLink,
    ),
  );
}

/**
 * A figure that leads somewhere. While the page is not live it claims nothing.
 * @type {(title: string, figure: string, tone: string, href: string) => Child}
 */
export const tile = (title, figure, tone, href) =>
  h(
    'a',
    { class: 'tile', href },
    h('span', null, title),
    h('strong', { class: doubt.value ? '' : tone }, doubt.value ? 'Unknown' : figure),
  );

/** @param {PageProps} props */
export function IncidentsPage({ query, status, summary }) {
  const { state = 'open', q = '', severity = '', rule = '', order = 'worst' } = query;
  const request = {
    state,
    search: q,
    severity,
    rule,
    newestFirst: order === 'newest',
    offset: offsetOf(query),
    limit: PAGE_ITEMS,
  };
  const list = useLive('incidents', request);
  const known = list.data ?? summary;
  const alerts = Object.keys(known?.openByRule ?? {});
  const troubles = status.troubles.length;

  /** @type {(title: string, name: string, tone: string) => Child} */
  const count = (title, name, tone) => {
    const number = known?.counts[name] ?? 0;
    return tile(title, known ? exact(number) : '…', number ? tone : '', link('incidents', { state: name }));
  };
  /** @type {(label: string, name: string, value: string, choices: (string | [string, string])[]) => Child} */
  const filter = (label, name, value, choices) =>
    select(label, value, choices, (choice) => amend({ [name]: choice || null, skip: null }));

  function nothing() {
    if (doubt.value) return 'There were none when the server last answered.';
    if (alerts.length === 0) return ['No alert is watching. ', anchor(link('rule'), 'Write one'), '.'];
    if (q || severity || rule || state !== 'open') return 'No incident matches.';
    return troubles
      ? 'No incident is open, but not everything is being watched.'
      : `No incident is open. ${counted(alerts.length, 'alert is', 'alerts are')} watching.`;
  }
  return h(
    Fragment,
    null,
    heading('Incidents'),
    h(
      'div',
      { class: 'tiles' },
      count('Open', 'open', 'warn'),
      count('Critical', 'critical', 'bad'),
      count('Needing attention', 'unhandled', 'warn'),
      count('Shelved', 'shelved', ''),
      tile('Health', troubles ? `${exact(troubles)} in trouble` : 'Good', troubles ? 'bad' : 'good', '#health'),
    ),
    known?.behind.length
      ? h(
          'p',
          { class: 'notice' },
          `Far behind their streams, so incidents may be missing: ${known.behind.slice(0, 10).join(', ')}.`,
        )
      : null,
    h(
      'section',
      null,
      h(
        'div',
        { class: 'tools' },
        h(Search, { query, label: 'Search rules, keys and messages' }),
        filter('State', 'state', state, STATES),
        filter('Severity', 'severity', severity, [['', 'Any severity'], ...(known?.severities ?? [])]),
        filter('Alert', 'rule', rule, [['', 'Any alert'], ...alerts]),
        filter('Order', 'order', order, [
          ['worst', 'Worst first'],
          ['newest', 'Newest first'],
        ]),
      ),
      loaded(list, ({ items, total }) => [
        total ? h(IncidentTable, { incidents: items, status }) : h('div', { class: 'empty' }, note(nothing())),
        pager(query, total),
      ]),
    ),
  );
}
