import { useEffect, useReducer } from 'preact/hooks';

/**
 * A value that outlives the components that show it.
 * @template T
 */
export class Store {
  /** @type {Set<() => void>} */
  listeners = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

/**
 * @template T
 * @param {Store<T>} store
 */
export function useStore(store) {
  const [, redraw] = useReducer((/** @type {number} */ count) => count + 1, 0);
  const shown = store.value;
  useEffect(() => {
    const listener = () => redraw(null);
    store.listeners.add(listener);
    if (store.value !== shown) listener();
    return () => store.listeners.delete(listener);
  }, [store]);
  return shown;
}

/** @param {string} name */
export const recall = (name) => localStorage.getItem(`tufa.${name}`);

/**
 * Keeps a text in the browser, and says whether there was room.
 * @param {string} name
 * @param {string | null} text null to forget it
 */
export function remember(name, text) {
  localStorage.removeItem(`tufa.${name}`);
  try {
    if (text !== null) localStorage.setItem(`tufa.${name}`, text);
    return true;
  } catch {
    return false;
  }
}

/** Whether times are shown in the browser's zone, and not in UTC. */
export const localTime = new Store(recall('zone') === 'local');
localTime.listeners.add(() => remember('zone', localTime.value ? 'local' : null));
