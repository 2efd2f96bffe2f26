import { Fragment, h, render } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { durationText, exact, zoneName } from './format.js';
import { doubt, freshness, useLive } from './live.js';
import { ChartPage } from './pages/chart.js';
import { HealthPage } from './pages/health.js';
import { IncidentPage } from './pages/incident.js';
import { IncidentsPage } from './pages/incidents.js';
import { RulePage } from './pages/rule.js';
import { RulesPage } from './pages/rules.js';
import { SqlPage } from './pages/sql.js';
import { StartPage } from './pages/start.js';
import { route } from './route.js';
import { script } from './sql/runner.js';
import { localTime, useStore } from './store.js';
import { badge, errorBox, loaded, select, time } from './ui.js';

/** @type {Map<string, [tab: string, page: import('preact').FunctionComponent<PageProps>]>} */
const PAGES = new Map([
  ['incidents', ['incidents', IncidentsPage]],
  ['incident', ['incidents', IncidentPage]],
  ['chart', ['chart', ChartPage]],
  ['rules', ['rules', RulesPage]],
  ['rule', ['rules', RulePage]],
  ['sql', ['sql', SqlPage]],
  ['health', ['health', HealthPage]],
  ['start', ['start', StartPage]],
]);
const TABS = {
  incidents: 'Incidents',
  chart: 'Fleet',
  rules: 'Rules',
  sql: 'SQL',
  health: 'Health',
  start: 'Add data',
};

function Freshness() {
  const { age } = useStore(freshness);
  const isStale = useStore(doubt) !== '';
  const text = isStale ? 'Not live' : age < 3000 ? 'Live' : `Updated ${durationText(age)} ago`;
  return h('span', { id: 'freshness', class: isStale ? 'bad' : 'good' }, text);
}

function Doubt() {
  const { at } = useStore(freshness);
  const reason = useStore(doubt);
  if (!reason) return null;
  const zone = zoneName(localTime.value);
  return h(
    'p',
    { id: 'doubt', role: 'alert' },
    `${reason} This page is as of `,
    time(at - (at % 1000)),
    ` ${zone}. Trying again…`,
  );
}

/** @param {{tab: string, status: Status | null, summary: IncidentList | null}} props */
function Navigation({ tab, status, summary }) {
  const { isRunning, isLive } = useStore(script);
  const open = summary?.counts.open;
  const troubles = status?.troubles.length;
  /** @type {Record<string, Child>} */
  const badges = {
    incidents: open ? badge(exact(open), summary.counts.critical ? 'bad' : 'warn') : null,
    health: troubles ? badge(exact(troubles), 'bad') : null,
    sql: isRunning && !isLive && tab !== 'sql' ? badge('running') : null,
  };
  const tabs = Object.entries(TABS).map(([name, title]) =>
    h('a', { href: `#${name}`, 'aria-current': name === tab && 'page' }, title, badges[name]),
  );
  const zones = /** @type {[string, string][]} */ ([
    ['', 'UTC'],
    ['local', 'Local time'],
  ]);
  return h(
    'nav',
    null,
    h('a', { class: 'brand', href: '#incidents' }, h('img', { src: 'console/icon.svg', alt: '' }), 'Tufa'),
    h('div', { class: 'tabs' }, tabs),
    h(
      'div',
      { class: 'tools end' },
      status && h(Freshness, null),
      select('Time zone', localTime.value ? 'local' : '', zones, (zone) => localTime.set(zone === 'local')),
      status?.user && h('span', { id: 'user', class: 'note' }, `${status.user} (${status.role})`),
    ),
  );
}

/**
 * A page that fails to draw would else go on showing what it last drew.
 * @param {{address: Query, children?: Child}} props
 */
function Guard({ address, children }) {
  const [error, reset] = useErrorBoundary((failure) => console.error(failure));
  useEffect(() => error && reset(), [address]);
  return error ? errorBox(`This page could not be drawn: ${error}`) : children;
}

function App() {
  const { page, query } = useStore(route);
  const isStale = useStore(doubt) !== '';
  useStore(localTime);
  const status = useLive('status', {}, { isPulse: true });
  const summary = useLive('incidents', { limit: 0 }).data;
  const isEmpty = status.data?.objects === 0;
  const name = PAGES.has(page) ? page : isEmpty ? 'start' : 'incidents';
  const [tab, Page] = PAGES.get(name) ?? ['incidents', IncidentsPage];
  const open = summary?.counts.open;
  useEffect(() => {
    document.title = `${isStale ? '(not live) ' : open ? `(${exact(open)}) ` : ''}${Reflect.get(TABS, tab)} · Tufa`;
  }, [isStale, open, tab]);
  useEffect(() => {
    if (name === 'start' && page !== 'start') location.replace('#start');
    scrollTo(0, 0);
  }, [name]);
  return h(
    Fragment,
    null,
    h(Navigation, { tab, status: status.data, summary }),
    h(Doubt, null),
    h(
      'main',
      { class: isStale ? 'stale' : '' },
      loaded(status, (known) => h(Guard, { address: query }, h(Page, { query, status: known, summary }))),
    ),
  );
}

addEventListener('keydown', (event) => {
  const search = document.querySelector('input[type=search]');
  const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select');
  if (event.key === '/' && !isTyping && search instanceof HTMLElement) {
    event.preventDefault();
    search.focus();
  }
});

render(h(App, null), document.body);
