// The parts that every page is made of. Users' text is only ever a child or an attribute, never markup.
import { h } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from './api.js';
import { exact, timeText, zoneName } from './format.js';
import { refresh } from './live.js';
import { amend, linkWith } from './route.js';
import { localTime } from './store.js';

export const PAGE_ITEMS = 50;
const TYPING_MILLIS = 150;

/** @type {(href: string, text: Child, className?: string) => Child} */
export const anchor = (href, text, className) => h('a', { href, class: className }, text);

/** @type {(...text: Child[]) => Child} */
export const note = (...text) => h('p', { class: 'note' }, ...text);

/** @param {string | null | undefined} message */
export const errorBox = (message) => message && h('p', { class: 'error', role: 'alert' }, message);

/** @type {(text: Child, tone?: string) => Child} */
export const badge = (text, tone = '') => h('span', { class: `badge ${tone}` }, text);

/** @param {string} status of a rule or a connector */
export const statusBadge = (status) =>
  badge(status, { running: 'good', starting: '', degraded: 'warn', paused: 'warn' }[status] ?? 'bad');

/** @param {number} millis */
export const time = (millis) => h('time', { title: zoneName(localTime.value) }, timeText(millis, localTime.value));

/** @type {(title: Child, tools: Child, ...body: Child[]) => Child} */
export const section = (title, tools, ...body) =>
  h(
    'section',
    null,
    h('header', null, h('h2', null, title), tools && h('div', { class: 'tools end' }, tools)),
    ...body,
  );

/** @type {(title: Child, ...tools: Child[]) => Child} */
export const heading = (title, ...tools) =>
  h('header', null, h('h1', null, title), h('div', { class: 'tools end' }, ...tools));

/**
 * What `show` makes of the data, or why there is none.
 * @template T
 * @param {Live<T>} live
 * @param {(data: T) => Child} show
 */
export function loaded({ data, error }, show) {
  if (data) return show(data);
  return error ? errorBox(error.message) : h('p', { class: 'note loading', role: 'status' }, 'Loading…');
}

/**
 * A table that becomes a list of cards on a narrow screen.
 * @template T
 * @param {T[]} items
 * @param {[title: string, cell: (item: T) => Child, className?: string][]} columns
 * @param {(item: T) => string} [identify] keeps a row's focus and selection when rows move
 */
export function table(items, columns, identify) {
  const head = columns.map(([title, , className]) => h('th', { scope: 'col', class: className }, title));
  /** @param {T} item */
  const row = (item) =>
    h(
      'tr',
      { key: identify?.(item) },
      columns.map(([title, cell, className]) => h('td', { class: className, 'data-title': title }, cell(item))),
    );
  return h('table', { class: 'cards' }, h('thead', null, h('tr', null, head)), h('tbody', null, items.map(row)));
}

/** @type {(query: Query, name?: string) => number} */
export const offsetOf = (query, name = 'skip') => Math.max(0, Math.floor(Number(query[name])) || 0);

/**
 * @param {Query} query
 * @param {number} total
 * @param {string} [name] of the address's parameter
 */
export function pager(query, total, name = 'skip', size = PAGE_ITEMS) {
  const offset = offsetOf(query, name);
  if (total <= size && offset === 0) return null;
  const range = offset < total ? `${exact(offset + 1)} to ${exact(Math.min(total, offset + size))}` : 'None';
  const previous = Math.max(0, Math.min(offset, total) - size);
  return h(
    'div',
    { class: 'tools pager' },
    h('span', { class: 'note' }, `${range} of ${exact(total)}`),
    offset > 0 && anchor(linkWith({ [name]: previous || null }), 'Previous', 'button'),
    offset + size < total && anchor(linkWith({ [name]: offset + size }), 'Next', 'button'),
  );
}

/**
 * The page of a list that the address asks for.
 * @template T
 * @param {T[]} items
 * @param {Query} query
 */
export const pageOf = (items, query, name = 'skip') =>
  items.slice(offsetOf(query, name), offsetOf(query, name) + PAGE_ITEMS);

/** @type {(query: Query, ...texts: unknown[]) => boolean} */
export function matches(query, ...texts) {
  const text = texts.join(' ').toLowerCase();
  return (query.q ?? '')
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** @param {{query: Query, label: string}} props */
export function Search({ query, label }) {
  const [typed, setTyped] = useState(query.q ?? '');
  const timer = useRef(0);
  useEffect(() => {
    if (!timer.current) setTyped(query.q ?? '');
  }, [query.q]);
  useEffect(() => () => clearTimeout(timer.current), []);
  /** @param {Event} event */
  function onInput(event) {
    const text = /** @type {HTMLInputElement} */ (event.target).value;
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = 0;
      amend({ q: text || null, skip: null, skipConnectors: null });
    }, TYPING_MILLIS);
  }
  return h('input', { type: 'search', placeholder: label, 'aria-label': label, value: typed, onInput });
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(string | [value: string, text: string])[]} choices
 * @param {(value: string) => void} choose
 */
export function select(label, value, choices, choose) {
  const pairs = choices.map((choice) => (typeof choice === 'string' ? [choice, choice] : choice));
  if (!pairs.some(([each]) => each === value)) pairs.push([value, value]);
  /** @param {Event} event */
  const onChange = (event) => choose(/** @type {HTMLSelectElement} */ (event.target).value);
  return h(
    'select',
    { 'aria-label': label, value, onChange },
    pairs.map(([each, text]) => h('option', { key: each, value: each }, text)),
  );
}

/** @type {(text: Child, isOn: boolean, onClick: () => void) => Child} */
export const toggle = (text, isOn, onClick) => h('button', { type: 'button', 'aria-pressed': isOn, onClick }, text);

/**
 * Buttons that add a name to a list or take it out.
 * @param {string} label
 * @param {string[]} all
 * @param {string[]} chosen
 * @param {(names: string[]) => void} choose
 */
export const toggles = (label, all, chosen, choose) =>
  h(
    'div',
    { class: 'tools', role: 'group', 'aria-label': label },
    h('span', { class: 'note' }, label),
    all.map((name) =>
      toggle(name, chosen.includes(name), () =>
        choose(all.filter((each) => chosen.includes(each) !== (each === name))),
      ),
    ),
  );

/** Runs one change at a time, keeps its error, and then has the page refreshed. */
export function useAction() {
  const [state, setState] = useState({ isBusy: false, error: '' });
  const isRunning = useRef(false);
  /** @param {() => Promise<unknown>} work */
  async function act(work) {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true, error: '' });
    const error = await work().then(() => '', messageOf);
    isRunning.current = false;
    setState({ isBusy: false, error });
    refresh();
  }
  return { ...state, act };
}

/**
 * The second click of a double click does nothing, however soon the first one's work ends.
 * @param {string} text
 * @param {() => unknown} click
 * @param {{disabled?: boolean, class?: string, title?: string}} [more]
 */
export const button = (text, click, more = {}) =>
  h(
    'button',
    { type: 'button', onClick: (/** @type {MouseEvent} */ event) => event.detail > 1 || click(), ...more },
    text,
  );

/** @param {{label: string, text: () => string | Promise<string>}} props */
export function Copy({ label, text }) {
  const [outcome, setOutcome] = useState('');
  async function copy() {
    try {
      await navigator.clipboard.writeText(await text());
      setOutcome('Copied');
    } catch (error) {
      setOutcome(`Not copied: ${messageOf(error)}`);
    }
    setTimeout(() => setOutcome(''), 3000);
  }
  return button(outcome || label, copy);
}

/** @param {Status} status what a button that changes something needs, for a user who may only read */
export const unlessReader = (status) =>
  status.role === 'read' ? { disabled: true, title: 'This needs the role write, and yours is read.' } : {};
