// @ts-check

import { ask, follow, tables } from './api.js';
import { card, count, counted, editor, element, Latest, note, resultTable, Trouble } from './dom.js';

const MAX_ROWS = 1000;
const LIVE_ROWS = 200;
const REDRAW_MILLIS = 250;
const DRAFT = 'tufa.sql';

/**
 * Runs one statement. A live query shows its newest rows first, until it is stopped.
 * @type {(sql: string, status: HTMLElement, results: HTMLElement, signal: AbortSignal) => Promise<void>}
 */
async function execute(sql, status, results, signal) {
  const began = performance.now();
  // A limit would end a live query, and only running it says whether it is one.
  const maxRows = /\bSELECT\s+STREAM\b/i.test(sql) ? 0 : MAX_ROWS + 1;
  /** @type {import('./api.js').Result} */
  const live = { columns: [], rows: [] };
  let seen = 0;
  let redraw = 0;
  for await (const message of follow('api/sql', JSON.stringify({ sql, maxRows }), signal)) {
    const took = `${count(Math.round(performance.now() - began))} ms`;
    const warnings = (message.warnings ?? []).map((/** @type {string} */ text) => element('p', { className: 'warn' }, text));
    if ('count' in message) {
      status.textContent = `${message.count ? `${counted(message.count, 'row')} written` : 'Done'} in ${took}`;
      results.replaceChildren(...warnings);
    } else if (message.columns && message.rows) {
      const rows = message.rows.slice(0, MAX_ROWS);
      status.textContent = `${message.rows.length > MAX_ROWS ? 'The first ' : ''}${counted(rows.length, 'row')} in ${took}`;
      results.replaceChildren(...warnings, resultTable({ columns: message.columns, rows }));
    } else {
      const arrived = message.rows ?? [];
      seen += arrived.length;
      live.columns = message.columns ?? live.columns;
      live.rows = [...arrived.slice(-LIVE_ROWS).reverse(), ...live.rows].slice(0, LIVE_ROWS);
      redraw ||= setTimeout(() => {
        redraw = 0;
        if (signal.aborted) return;
        status.textContent = `Live: ${counted(seen, 'row')} so far, newest first`;
        results.replaceChildren(resultTable(live));
      }, REDRAW_MILLIS);
    }
  }
}

/** @type {import('./app.js').Page} */
export async function showSql(box, parameters, leaving) {
  const trouble = new Trouble();
  const work = new Latest(leaving);
  const status = note();
  const results = element('div', { id: 'results' });
  const names = element('div', { className: 'list' });
  const text = editor('SQL', 9, runScript);
  const stop = element('button', { disabled: true, onclick: () => finish('Stopped') }, 'Stop');
  text.placeholder = 'SELECT * FROM sys.streams';
  text.value = parameters.get('q') ?? sessionStorage.getItem(DRAFT) ?? '';
  text.oninput = () => sessionStorage.setItem(DRAFT, text.value);

  /** @param {string} words */
  function finish(words) {
    work.next();
    stop.disabled = true;
    status.textContent = words;
  }

  async function runScript() {
    const signal = work.next();
    const selected = text.value.slice(text.selectionStart, text.selectionEnd);
    // Blanks stand for what comes before a selection, so that an error's line is the editor's.
    const before = text.value.slice(0, text.selectionStart).replace(/./g, ' ');
    const script = selected ? before + selected : text.value || text.placeholder;
    stop.disabled = false;
    await trouble.during(async () => {
      const { statements } = await ask('console/split', script, signal);
      for (const [index, { sql, line, column }] of statements.entries()) {
        status.textContent = 'Running…';
        results.replaceChildren();
        await execute(sql, status, results, signal).catch((/** @type {Error} */ failure) => {
          signal.throwIfAborted();
          const message = failure.message.replace(/^Line (\d+), column (\d+):/, (_, row, place) =>
            `Line ${line + Number(row) - 1}, column ${Number(place) + (row === '1' ? column - 1 : 0)}:`);
          throw new Error(message + (statements.length > 1 ? `\nIn statement ${index + 1} of ${statements.length}.` : ''));
        });
      }
    });
    if (!signal.aborted) {
      stop.disabled = true;
      if (trouble.box.textContent) status.textContent = '';
      await listTables().catch((failure) => trouble.show(failure));
    }
  }

  async function listTables() {
    const known = (await tables(leaving)).toSorted((a, b) => Number(a.kind === 'SYSTEM') - Number(b.kind === 'SYSTEM'));
    names.replaceChildren(...known.map(({ name, kind, sql }) => element('button', {
      title: 'Add a query of it',
      onclick: () => {
        const before = text.value.trim() ? `${text.value.trimEnd().replace(/;?$/, ';')}\n` : '';
        text.value = `${before}SELECT * FROM ${sql} LIMIT 100`;
        text.setSelectionRange(before.length, text.value.length);
        runScript();
      },
    }, ...(kind === 'SYSTEM' ? [sql] : [name, note(kind.toLowerCase())]))));
  }

  box.append(element('div', { className: 'split' },
    element('section', { className: 'side' }, element('h2', {}, 'Streams, rules and tables'), names),
    card(['SQL', note('Ctrl+Enter runs the selection, or everything. SELECT STREAM follows rows live.')],
      text,
      element('div', { className: 'bar' }, element('button', { className: 'primary', onclick: runScript }, 'Run'), stop, status),
      trouble.box,
      results)));
  await listTables();
  // Anyone can send a link, so only the overview's own kind of query runs unasked.
  if (/^SELECT \* FROM (\w+|"[^"]+") ORDER BY _offset DESC LIMIT 100$/.test(parameters.get('q') ?? '')) await runScript();
}
