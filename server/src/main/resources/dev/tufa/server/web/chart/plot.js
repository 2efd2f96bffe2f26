// Knows nothing of the UI library, because scan's report holds a copy of this file.
import { exact, rounded, scoreText, timeText, zoneName } from '../format.js';
import { Scale } from './scale.js';

/**
 * @typedef {object} Scene
 * @property {Trace} trace
 * @property {Span | null} range null for all of the trace
 * @property {boolean} hasBand whether the band and the anomalies are drawn
 * @property {boolean} isLocal
 * @property {Mark[]} marks
 * @property {number[]} limits
 */

export const THRESHOLD = 0.5;
const NEAR_PIXELS = 8;

/** For each size of tick: its label, and what is added when the year, day or minute changes. */
const TIME_LABELS = [
  [365 * 864e5, '{YYYY}', null, null, null, null, null, null, 1],
  [28 * 864e5, '{MMM}', '\n{YYYY}', null, null, null, null, null, 1],
  [864e5, '{D} {MMM}', '\n{YYYY}', null, null, null, null, null, 1],
  [6e4, '{HH}:{mm}', '\n{D} {MMM} {YYYY}', null, '\n{D} {MMM}', null, null, null, 1],
  [1e3, '{HH}:{mm}:{ss}', '\n{D} {MMM} {YYYY}', null, '\n{D} {MMM}', null, null, null, 1],
  [1, '{ss}.{fff}', '\n{D} {MMM} {HH}:{mm}', null, null, null, '\n{HH}:{mm}', null, 1],
];

/** @type {Record<string, string>} */
const KINDS = {
  spike: 'a sudden jump',
  shift: 'a jump that has lasted',
  drift: 'a gradual move that no single row shows',
  burst: 'much more noise than usual',
  stuck: 'the value has stopped moving',
  'missed peak': 'a usual rise did not come',
};

/** @param {string} name */
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** @type {(tag: string, className: string, textContent?: string) => HTMLElement} */
const element = (tag, className, textContent = '') =>
  Object.assign(document.createElement(tag), { className, textContent });

/** A series with its band, its anomalies, and what rules found. Drag to zoom, with a mouse or a finger. */
export class Plot {
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Span} */
  #range = [0, 1];
  #scale = new Scale([], []);
  #ticks = this.#scale.ticks(3);
  #readout = element('div', 'readout');
  #pin = element('div', 'pin');
  #isTimed;
  #markLabel;
  #plot;
  #resizes;
  #theme = matchMedia('(prefers-color-scheme: dark)');
  #repaint = () => this.#plot.redraw(false, true);

  /**
   * @param {HTMLElement} box
   * @param {object} options
   * @param {number} options.height
   * @param {boolean} options.isTimed false if the times are row numbers
   * @param {(range: Span | null) => void} options.onZoom null for zooming out
   * @param {string} [options.markLabel]
   */
  constructor(box, { height, isTimed, onZoom, markLabel = 'Found by a saved rule' }) {
    this.#markLabel = markLabel;
    this.#isTimed = isTimed;
    const grid = { stroke: colour('line'), width: 1 };
    const axis = { stroke: colour('faint'), font: '12px system-ui, sans-serif', grid, ticks: { show: false } };
    const bare = { points: { show: false } };
    this.#plot = new uPlot(
      {
        width: box.clientWidth,
        height,
        ms: 1,
        tzDate: (time) => (this.#scene?.isLocal ? new Date(time) : uPlot.tzDate(new Date(time), 'Etc/UTC')),
        legend: { show: false },
        cursor: { show: false },
        scales: { x: { time: isTimed, range: () => this.#range }, y: { range: [0, 1] } },
        axes: [
          { ...axis, space: 80, size: 44, ...(isTimed && { values: TIME_LABELS }) },
          {
            ...axis,
            size: () => Math.max(52, ...this.#ticks.map(({ label }) => 14 + 7.5 * label.length)),
            splits: () => this.#ticks.map(({ place }) => place),
            values: () => this.#ticks.map(({ label }) => label),
          },
        ],
        series: [
          {},
          { stroke: colour('accent'), width: 1.25, points: { size: 4, fill: colour('accent'), space: 12 } },
          { ...bare, stroke: colour('expected'), width: 0.75 },
          { ...bare, width: 0 },
          { ...bare, width: 0 },
        ],
        bands: [{ series: [4, 3], fill: colour('band') }],
        hooks: { draw: [() => this.#drawOver()] },
      },
      [[], [], [], [], []],
      box,
    );
    this.#listen(onZoom);
    box.append(this.#readout);
    this.#resizes = new ResizeObserver(() => this.#plot.setSize({ width: box.clientWidth, height }));
    this.#resizes.observe(box);
    this.#theme.addEventListener('change', this.#repaint);
  }

  /** @param {Scene} scene */
  show(scene) {
    const { time, value, expected, lower, upper } = scene.trace;
    const [from, to] = scene.range ?? [time[0] ?? 0, time.at(-1) ?? 0];
    const margin = this.#isTimed ? 30_000 : 1;
    /** @param {(number | null)[]} column */
    const inView = (column) => column.flatMap((it, i) => (it !== null && time[i] >= from && time[i] <= to ? it : []));
    const band = scene.hasBand ? [expected, lower, upper] : [[], [], []];
    this.#scene = scene;
    this.#range = from < to ? [from, to] : [from - margin, to + margin];
    this.#scale = new Scale([...inView(value), ...scene.limits], band.flatMap(inView));
    this.#ticks = this.#scale.ticks(Math.max(3, Math.round(this.#plot.height / 45)));
    const columns = [value, ...band].map((column) => time.map((_, i) => this.#scale.place(column[i] ?? null)));
    this.#plot.setData([time, ...columns]);
    this.#plot.root.role = 'img';
    this.#plot.root.ariaLabel = `Values on a scale of ${this.#ticks.map(({ label }) => label).join(', ')}`;
    if (this.#pin.hidden) this.#describe(null);
  }

  close() {
    this.#resizes.disconnect();
    this.#theme.removeEventListener('change', this.#repaint);
    this.#plot.destroy();
    this.#readout.remove();
  }

  /** @param {(range: Span | null) => void} onZoom */
  #listen(onZoom) {
    const { over } = this.#plot;
    const drag = element('div', 'drag');
    /** @type {number | null} */
    let start = null;
    /** @param {PointerEvent} event */
    const across = (event) =>
      Math.max(0, Math.min(over.clientWidth, event.clientX - over.getBoundingClientRect().left));
    /** @param {PointerEvent} event */
    const point = (event) => this.#describe([across(event), event.clientY - over.getBoundingClientRect().top]);
    const letGo = () => {
      start = null;
      drag.style.width = '0';
    };
    this.#pin.hidden = true;
    over.append(drag, this.#pin);
    over.onpointerdown = (event) => {
      if (event.button !== 0) return;
      start = across(event);
      over.setPointerCapture(event.pointerId);
      point(event);
    };
    over.onpointermove = (event) => {
      point(event);
      if (start === null) return;
      drag.style.left = `${Math.min(start, across(event))}px`;
      drag.style.width = `${Math.abs(start - across(event))}px`;
    };
    over.onpointerup = (event) => {
      const ends = [start ?? across(event), across(event)].sort((a, b) => a - b);
      const [from, to] = ends.map((x) => this.#plot.posToVal(x, 'x'));
      letGo();
      if (ends[1] - ends[0] < NEAR_PIXELS) return;
      this.#describe(null);
      onZoom([Math.floor(from), Math.ceil(to)]);
    };
    over.onpointercancel = letGo;
    over.onpointerleave = (event) => event.pointerType === 'mouse' && this.#describe(null);
    over.ondblclick = () => onZoom(null);
  }

  #drawOver() {
    if (!this.#scene) return;
    const { ctx, bbox } = this.#plot;
    const { trace, marks, limits, hasBand } = this.#scene;
    const ratio = devicePixelRatio;
    const [warn, draft, bad, accent, card] = ['warn', 'draft', 'bad', 'accent', 'card'].map((name) => colour(name)());
    /** @param {number} time */
    const x = (time) => Math.round(this.#plot.valToPos(time, 'x', true));
    /** @param {number} value */
    const y = (value) => Math.round(this.#plot.valToPos(this.#scale.place(value) ?? 0, 'y', true));
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left - 6 * ratio, bbox.top, bbox.width + 12 * ratio, bbox.height);
    ctx.clip();
    for (const isDraft of [false, true]) {
      const [shade, bar] = [new Path2D(), new Path2D()];
      for (const { start, end } of marks.filter((mark) => Boolean(mark.isDraft) === isDraft)) {
        const [from, to] = [Math.max(start, this.#range[0]), Math.min(end ?? Infinity, this.#range[1])];
        if (from > to) continue;
        const width = x(to) - x(from) + 2 * ratio;
        shade.rect(x(from) - ratio, bbox.top, width, bbox.height);
        bar.rect(x(from) - ratio, bbox.top + (isDraft ? 8 * ratio : 0), width, 7 * ratio);
      }
      ctx.fillStyle = isDraft ? draft : warn;
      ctx.fill(bar);
      ctx.globalAlpha = 0.13;
      ctx.fill(shade);
      ctx.globalAlpha = 1;
    }
    ctx.fillStyle = bad;
    for (const limit of limits) {
      for (let dash = 0; dash < bbox.width; dash += 10 * ratio)
        ctx.fillRect(bbox.left + dash, y(limit), 6 * ratio, ratio);
    }
    ctx.strokeStyle = card;
    ctx.lineWidth = 1.5 * ratio;
    trace.value.forEach((value, i) => {
      const isAnomaly = hasBand && (trace.score[i] ?? 0) >= THRESHOLD;
      const isAlone = trace.value[i - 1] == null && trace.value[i + 1] == null;
      if (value === null || !(isAnomaly || isAlone)) return;
      ctx.fillStyle = isAnomaly ? bad : accent;
      ctx.beginPath();
      ctx.arc(x(trace.time[i]), y(value), (isAnomaly ? 5 : 3) * ratio, 0, 2 * Math.PI);
      ctx.fill();
      ctx.stroke();
    });
    ctx.restore();
  }

  /**
   * The row that is drawn nearest to the pointer, of those that are about as far across.
   * @param {Trace} trace
   * @param {[number, number]} pointer
   */
  #nearest(trace, [left, top]) {
    let best = { index: -1, distance: Infinity, x: 0, y: 0 };
    trace.value.forEach((value, index) => {
      if (value === null) return;
      const x = this.#plot.valToPos(trace.time[index], 'x');
      const y = this.#plot.valToPos(this.#scale.place(value) ?? 0, 'y');
      const across = Math.abs(x - left);
      const distance = across < NEAR_PIXELS ? Math.hypot(across, y - top) : 1e6 + across;
      if (distance < best.distance) best = { index, distance, x, y };
    });
    return best;
  }

  /**
   * The legend, or the readings under the pointer.
   * @param {[number, number] | null} pointer
   */
  #describe(pointer) {
    if (!this.#scene) return;
    const { trace, marks, limits, hasBand, isLocal } = this.#scene;
    const near = pointer && this.#nearest(trace, pointer);
    this.#pin.hidden = !near || near.index < 0;
    /** @type {(string | false)[][]} */
    let entries = [
      ['value', 'Value'],
      ['band', hasBand && 'Expected band'],
      ['anomaly', hasBand && 'Anomaly: a score of 0.5 or more, out of 1'],
      ['mark', marks.some((mark) => !mark.isDraft) && this.#markLabel],
      ['draft', marks.some((mark) => mark.isDraft) && 'Found by the backtest'],
      ...limits.map((limit) => ['limit', `Limit ${exact(limit)}`]),
      ['end', this.#isTimed && zoneName(isLocal)],
    ];
    if (near && near.index >= 0) {
      const time = trace.time[near.index];
      const reach = ((this.#range[1] - this.#range[0]) * 3) / this.#plot.over.clientWidth;
      const hit = marks.filter(({ start, end }) => start - reach <= time && time <= (end ?? Infinity) + reach);
      const names = new Map(hit.map((mark) => [mark.what ? `${mark.rule}: ${mark.what}` : mark.rule, mark.isDraft]));
      Object.assign(this.#pin.style, { left: `${near.x}px`, top: `${near.y}px` });
      entries = [
        ...readings(trace, near.index, hasBand),
        ...[...names].slice(0, 3).map(([name, isDraft]) => [isDraft ? 'draft' : 'mark', name]),
        ['end', this.#isTimed ? `${timeText(time, isLocal)} ${zoneName(isLocal)}` : `Row ${time}`],
      ];
    }
    this.#readout.replaceChildren(
      ...entries.flatMap(([shows, text]) => (text ? element('span', `${shows}`, text) : [])),
    );
  }
}

/** @type {(trace: Trace, row: number, hasBand: boolean) => string[][]} */
function readings(trace, row, hasBand) {
  const [value, lower, upper, score] = [trace.value, trace.lower, trace.upper, trace.score].map(
    (it) => it[row] ?? null,
  );
  const entries = [['value', `Value ${exact(value ?? 0)}`]];
  if (!hasBand || value === null || score === null) return entries;
  if (lower !== null && upper !== null) {
    // The band of a flat series is as thin as a double allows.
    const step = Math.max((upper / 2 - lower / 2) / 100, Math.abs(value) * 1e-14, 1e-200);
    entries.push(['band', `Expected ${rounded(lower, step)} to ${rounded(upper, step)}`]);
  }
  const kind = trace.kind[row];
  const why = score >= THRESHOLD && kind ? `, ${kind}${kind in KINDS ? `: ${KINDS[kind]}` : ''}` : '';
  return [...entries, [score >= THRESHOLD ? 'anomaly' : '', `Score ${scoreText(score)}${why}`]];
}
