// @ts-check

import { ask, follow, literal, pause, run, Unreachable } from './api.js';
import { Chart } from './chart.js';
import { card, count, counted, element, Latest, note, Trouble } from './dom.js';
import { RulePanel } from './rule-panel.js';

/** @typedef {{name: string, sql: string, numeric: boolean, discrete: boolean, role: string}} StreamColumn */
/** @typedef {{sql: string, ruleSql: string, columns: StreamColumn[]}} Stream */
/** @typedef {Record<string, string | null>} Key */

const MAX_KEYS = 200;
const RETRY_MILLIS = 2000;
/** @type {[string, number | null][]} */
const SPANS = [['5 min', 3e5], ['1 hour', 36e5], ['1 day', 864e5], ['1 week', 6048e5], ['All', null]];

/** @param {Key} key */
const keyText = (key) => Object.values(key).map((value) => value ?? 'NULL').join(', ');

/** @type {(label: string, names: string[], chosen: string, onChoice: (name: string) => void) => HTMLElement} */
function menu(label, names, chosen, onChoice) {
  const select = element('select', { onchange: () => onChoice(select.value) },
    ...names.map((name) => element('option', { value: name, selected: name === chosen }, name)));
  return element('label', {}, label, select);
}

/** @type {(buttons: HTMLElement, pressed: Element | null) => void} */
function press(buttons, pressed) {
  for (const button of buttons.children) button.ariaPressed = String(button === pressed);
}

/** One stream's page: its keys, the live chart of one, and a rule to try on it. */
class ChartPage {
  #trouble = new Trouble();
  #title = element('span');
  #figures = note();
  #keyList = element('div', { className: 'list', id: 'keys' });
  #search = element('input', { type: 'search', placeholder: 'Find a key', ariaLabel: 'Find a key', oninput: () => this.#listKeys() });
  #spans = element('div', { className: 'segments end' });
  /** @type {Key | null} */
  #key = null;
  /** @type {number | null} */
  #span = null;
  /** @type {[number, number] | null} */
  #zoom = null;
  #name;
  #stream;
  #value;
  #keyColumns;
  #drawing;
  #listing;
  #chart;
  #rule;

  /**
   * @param {HTMLElement} box
   * @param {string[]} streams
   * @param {string} name
   * @param {Stream} stream
   * @param {Key | null} linked the key that the page's address asks for
   * @param {AbortSignal} leaving
   */
  constructor(box, streams, name, stream, linked, leaving) {
    const numbers = stream.columns.filter(({ numeric }) => numeric);
    this.#name = name;
    this.#stream = stream;
    this.#value = numbers.find(({ role }) => role === 'value') ?? numbers.at(0);
    this.#keyColumns = stream.columns.filter(({ role }) => role === 'key');
    if (linked) {
      this.#keyColumns = stream.columns.filter((column) => Object.hasOwn(linked, column.name));
      this.#key = Object.fromEntries(this.#keyColumns.map((column) => [column.name, linked[column.name]]));
    }
    this.#drawing = new Latest(leaving);
    this.#listing = new Latest(leaving);
    this.#rule = new RulePanel(stream, leaving, (times) => this.#chart.mark(times));
    this.#spans.append(...SPANS.map(([label, span]) => element('button', { onclick: () => this.#view(span, null) }, label)));
    const plot = element('div', { className: 'chart' });
    this.#figures.id = 'figures';
    box.append(element('div', { className: 'split' },
      element('section', { className: 'side' },
        menu('Stream', streams, name, (chosen) => { location.hash = `chart?${new URLSearchParams({ stream: chosen })}`; }),
        menu('Value', numbers.map((column) => column.name), this.#value?.name ?? '', (chosen) => {
          this.#value = numbers.find((column) => column.name === chosen);
          this.#draw();
        }),
        ...this.#keyChoices(), this.#search, this.#keyList),
      element('div', {}, card([this.#title, this.#figures, this.#spans], this.#trouble.box, plot), this.#rule.box)));
    this.#chart = new Chart(plot, { height: 360, timed: true, onZoom: (range) => this.#view(this.#span, range) });
    leaving.addEventListener('abort', () => this.#chart.close());
    press(this.#spans, this.#spans.lastElementChild);
    this.#listKeys();
    if (linked && this.#keyColumns.length) this.#draw();
  }

  #keyChoices() {
    const choices = this.#stream.columns.filter(({ discrete }) => discrete).map((column) => {
      const tick = element('input', {
        type: 'checkbox',
        checked: this.#keyColumns.includes(column),
        onchange: () => {
          this.#keyColumns = this.#stream.columns.filter((other) => (other === column ? tick.checked : this.#keyColumns.includes(other)));
          this.#key = null;
          this.#search.value = '';
          this.#listKeys();
        },
      });
      return element('label', {}, tick, ' ', column.name);
    });
    return choices.length ? [element('h2', {}, 'One chart for each'), element('div', { className: 'bar' }, ...choices)] : [];
  }

  /** Lists the keys, and draws the first if none is chosen. */
  #listKeys() {
    const signal = this.#listing.next();
    const columns = this.#keyColumns;
    this.#search.hidden = this.#keyList.hidden = !columns.length;
    if (!columns.length) {
      this.#choose({});
      return;
    }
    const names = columns.map(({ sql }) => sql).join(', ');
    const texts = columns.map(({ sql }) => `CAST(${sql} AS VARCHAR)`);
    const wanted = literal(this.#search.value.toLowerCase());
    const matches = texts.map((text) => `POSITION(${wanted} IN lower(${text})) > 0`).join(' OR ');
    const sql = `SELECT ${texts.map((text, i) => `${text} AS "key ${i}"`).join(', ')}, count(*) AS "row count"
      FROM ${this.#stream.sql} ${this.#search.value && `WHERE ${matches}`} GROUP BY ${names} ORDER BY ${names}`;
    run(sql, signal, MAX_KEYS + 1).then(({ rows }) => {
      const buttons = rows.slice(0, MAX_KEYS).map((row) => {
        const key = Object.fromEntries(columns.map(({ name }, i) => [name, row[`key ${i}`]]));
        const button = element('button', {
          ariaPressed: String(JSON.stringify(key) === JSON.stringify(this.#key)),
          onclick: () => {
            press(this.#keyList, button);
            this.#choose(key);
          },
        }, keyText(key), note(count(row['row count'])));
        return button;
      });
      this.#keyList.replaceChildren(...buttons, rows.length > MAX_KEYS ? note('Search to find the others.') : '');
      if (this.#key === null) buttons.at(0)?.click();
    }, (failure) => this.#trouble.show(failure));
  }

  /** @param {Key} key */
  #choose(key) {
    this.#key = key;
    this.#draw();
  }

  /** @type {(span: number | null, zoom: [number, number] | null) => void} */
  #view = (span, zoom) => {
    this.#span = span;
    this.#zoom = zoom;
    press(this.#spans, zoom ? null : this.#spans.children[SPANS.findIndex(([, millis]) => millis === span)]);
    this.#draw();
  };

  async #draw() {
    const signal = this.#drawing.next();
    const [key, value] = [this.#key, this.#value];
    if (!value) this.#title.textContent = 'This stream has no column of numbers to draw.';
    if (!key || !value) return;
    this.#title.textContent = [keyText(key), value.name].filter(Boolean).join(': ');
    this.#figures.textContent = 'Loading…';
    this.#rule.offer(value, this.#keyColumns, key);
    const range = this.#zoom ? { from: this.#zoom[0], to: this.#zoom[1] } : { span: this.#span };
    const request = JSON.stringify({ stream: this.#name, value: value.name, key, ...range });
    for (; !signal.aborted; await pause(RETRY_MILLIS)) {
      try {
        for await (const trace of follow('console/chart', request, signal)) {
          this.#trouble.box.textContent = '';
          this.#chart.show(trace);
          const hint = this.#zoom ? 'Double-click to zoom out.' : 'Live. Drag to zoom.';
          this.#figures.textContent = `${counted(trace.rows, 'row')}, ${counted(trace.anomalies, 'anomaly', 'anomalies')}. ${hint}`;
        }
      } catch (failure) {
        this.#trouble.show(/** @type {Error} */ (failure));
        if (!(failure instanceof Unreachable)) return;
      }
    }
  }
}

/** @type {import('./app.js').Page} */
export async function showChart(box, parameters, leaving) {
  const { rows } = await run('SELECT name FROM sys.streams WHERE time_column IS NOT NULL ORDER BY name', leaving);
  const streams = rows.map((row) => row.name);
  const name = parameters.get('stream') ?? streams.at(0);
  if (name === undefined) {
    box.append(card('Charts', note('There is no stream with a time column yet. Make one on the SQL page with CREATE STREAM.')));
    return;
  }
  const stream = await ask(`console/roles?${new URLSearchParams({ stream: name })}`, null, leaving);
  new ChartPage(box, streams, name, stream, JSON.parse(parameters.get('key') ?? 'null'), leaving);
}
