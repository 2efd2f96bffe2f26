// Runs a script. It lives outside the page, so that leaving the page does not abandon it.
import { ask, faultOf, follow, pause, Unreachable, within } from '../api.js';
import { counted } from '../format.js';
import { refresh } from '../live.js';
import { recall, remember, Store } from '../store.js';

const MOST_ROWS = 1000;
const LIVE_ROWS = 200;
const HISTORY_ITEMS = 50;
const HISTORY_CHARS = 20_000;

const IDLE = {
  isRunning: false,
  isLive: false,
  progress: '',
  warnings: /** @type {string[]} */ ([]),
  fault: /** @type {Fault | null} */ (null),
  /** The last statement's rows, and its text if running it again gives them again. */
  result: /** @type {(Rows & {sql: string | null}) | null} */ (null),
};

export const script = new Store(IDLE);
let stopper = new AbortController();

/** @param {Partial<typeof IDLE>} changes */
export const update = (changes) => script.set({ ...script.value, ...changes });

export const stop = () => stopper.abort();

addEventListener('beforeunload', (event) => {
  if (script.value.isRunning && !script.value.isLive) event.preventDefault();
});

/** @param {string} sql the options of a source or a sink may hold a password, so those are not stored */
export const maySecret = (sql) => /\b(SOURCE|SINK)\b.*\bWITH\b/is.test(sql);

/** @returns {string[]} the newest first */
export const pastScripts = () => JSON.parse(recall('history') ?? '[]');

/** @param {string} sql */
export function addToHistory(sql) {
  if (!sql.trim() || sql.length > HISTORY_CHARS || maySecret(sql)) return;
  remember('history', JSON.stringify([sql, ...pastScripts().filter((past) => past !== sql)].slice(0, HISTORY_ITEMS)));
}

/**
 * @param {string} text
 * @param {Place} start where it lies in the editor
 */
export async function runScript(text, start) {
  if (script.value.isRunning) return;
  stopper = new AbortController();
  const { signal } = stopper;
  addToHistory(text);
  script.set({ ...IDLE, isRunning: true, progress: 'Running…' });
  let [place, done, total] = [start, 0, 0];
  try {
    const statements = await ask('split', { sql: text }, signal);
    total = statements.length;
    let outcome = 'There is nothing to run.';
    for (const statement of statements) {
      place = within(start, statement.start);
      update({ progress: total > 1 ? `Running statement ${done + 1} of ${total}…` : 'Running…', result: null });
      outcome = await runStatement(statement.sql, signal);
      done++;
    }
    update({ progress: total > 1 ? `${counted(total, 'statement')} ran. The last: ${outcome}` : outcome });
  } catch (error) {
    const at = total > 1 ? ` at statement ${done + 1} of ${total}, after ${done} had run` : '';
    const isUnsure = total > 0 && !script.value.isLive && (signal.aborted || error instanceof Unreachable);
    const unsure = isUnsure && signal.aborted ? ' If that one writes, it may have done so.' : '';
    update({
      progress: `${signal.aborted ? 'Stopped' : 'Failed'}${at}.${unsure}`,
      fault: signal.aborted ? null : faultOf(error, place),
    });
  }
  update({ isRunning: false, isLive: false });
  refresh();
}

/** @type {(sql: string, signal: AbortSignal) => Promise<string>} */
async function runStatement(sql, signal) {
  const began = performance.now();
  // A limit on rows would end a live query too.
  const mayBeLive = /\bSELECT\s+STREAM\b/i.test(sql);
  let [count, hasBroken] = [0, false];
  for (;;) {
    try {
      for await (const part of follow(sql, signal, mayBeLive ? 0 : MOST_ROWS + 1)) {
        const { columns = script.value.result?.columns, rows = [], warnings = [], isLive } = part;
        count += part.count ?? rows.length;
        const earlier = script.value.result?.rows ?? [];
        const shown = isLive ? [...rows.reverse(), ...earlier].slice(0, LIVE_ROWS) : rows.slice(0, MOST_ROWS);
        const isRepeatable = !isLive && !/\bALTER\s+SINK\b/i.test(sql);
        update({
          isLive,
          warnings: [...script.value.warnings, ...warnings].slice(-20),
          result: columns ? { columns, rows: shown, sql: isRepeatable ? sql : null } : null,
        });
        const gap = hasBroken ? ' Rows that came during the outage may be missing.' : '';
        if (isLive) update({ progress: `Live: ${counted(count, 'row')}, the newest first.${gap}` });
      }
      if (script.value.isLive) update({ isLive: false });
      break;
    } catch (error) {
      if (signal.aborted || !script.value.isLive || !(error instanceof Unreachable)) throw error;
      hasBroken = true;
      update({ progress: `${error.message} Trying again…` });
      await pause(1000);
    }
  }
  const took = `${Math.round(performance.now() - began)} ms`;
  if (!script.value.result) return count ? `${counted(count, 'row')} written in ${took}.` : `Done in ${took}.`;
  return `${count > MOST_ROWS ? `The first ${counted(MOST_ROWS, 'row')}` : counted(count, 'row')} in ${took}.`;
}
