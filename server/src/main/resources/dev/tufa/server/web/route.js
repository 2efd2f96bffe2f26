// The address after # holds all that a view needs: #page?name=value&...
import { Store } from './store.js';

function read() {
  const [page, ...rest] = location.hash.slice(1).split('?');
  return { page, query: /** @type {Query} */ (Object.fromEntries(new URLSearchParams(rest.join('?')))) };
}

export const route = new Store(read());
addEventListener('hashchange', () => route.set(read()));

/**
 * @param {string} page
 * @param {Changes} [query] what is null is left out
 */
export function link(page, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return pairs.length ? `#${page}?${new URLSearchParams(pairs)}` : `#${page}`;
}

/** @param {Changes} changes to the present view */
export const linkWith = (changes) => link(route.value.page, { ...route.value.query, ...changes });

/** @param {string} address */
export function go(address) {
  location.hash = address;
}

/** @param {Changes} changes to the present view, which Back does not undo */
export function amend(changes) {
  history.replaceState(null, '', linkWith(changes));
  route.set(read());
}

/** @param {string | undefined} text a JSON object from the address */
export function keyOf(text) {
  try {
    const key = JSON.parse(text ?? 'null');
    return typeof key === 'object' ? /** @type {Key | null} */ (key) : null;
  } catch {
    return null;
  }
}

/** @param {string | undefined} text a JSON array of names from the address */
export function namesOf(text) {
  const names = keyOf(text);
  return Array.isArray(names) ? names.map(String) : null;
}

/** @param {Incident} incident */
export const incidentLink = ({ rule, key, since }) => link('incident', { rule, key: JSON.stringify(key), since });

/** Where the server is, as the user reaches it. A login in the page's address is left out. */
export const home = location.origin + location.pathname;
