import { Fragment, h } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { ageText, counted } from '../format.js';
import { useLive } from '../live.js';
import { go, linkWith } from '../route.js';
import { localTime } from '../store.js';
import { anchor, button, loaded, note, time, toggle } from '../ui.js';
import { Plot, THRESHOLD } from './plot.js';
import { limitsOf, usesScore } from './rule-text.js';
import { Scale } from './scale.js';

const HOUR = 3_600_000;
const SPANS = { '5 min': HOUR / 12, '1 hour': HOUR, '1 day': 24 * HOUR, '7 days': 168 * HOUR };

/** @param {Omit<import('./plot.js').Scene, 'isLocal'> & {height: number, isTimed?: boolean, onZoom: (range: Span | null) => void}} props */
export function Chart({ height, isTimed = true, onZoom, ...scene }) {
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const plot = useRef(/** @type {Plot | null} */ (null));
  const zoom = useRef(onZoom);
  zoom.current = onZoom;
  useLayoutEffect(() => {
    const made = box.current && new Plot(box.current, { height, isTimed, onZoom: (range) => zoom.current(range) });
    plot.current = made;
    return () => made?.close();
  }, [height, isTimed]);
  useLayoutEffect(() => plot.current?.show({ ...scene, isLocal: localTime.value }));
  return h('div', { class: 'chart', ref: box });
}

/** @param {Trace} trace drawn small, with its anomalies */
export function sparkline({ time: times, value: values, score }) {
  const scale = new Scale(
    values.flatMap((value) => value ?? []),
    [],
  );
  const length = (times.at(-1) ?? 0) - times[0] || 1;
  const places = values.map((value, i) =>
    value === null
      ? null
      : `${(((times[i] - times[0]) / length) * 200).toFixed(1)} ${(50 - 50 * (scale.place(value) ?? 0)).toFixed(1)}`,
  );
  const line = places.map((place, i) => place && (places[i - 1] ? `L${place}` : `M${place}h0`)).join('');
  const dots = places.map((place, i) => ((score[i] ?? 0) >= THRESHOLD ? `M${place}h0` : '')).join('');
  return h(
    'svg',
    { class: 'spark', viewBox: '-3 0 206 50', preserveAspectRatio: 'none', 'aria-hidden': true },
    h('path', { d: line }),
    h('path', { d: dots, class: 'dots' }),
  );
}

/** @param {Span | null} range */
const rangeLink = (range) =>
  linkWith({ span: null, from: range && Math.floor(range[0]), to: range && Math.ceil(range[1]) });

/**
 * @param {Query} query
 * @param {Span | null} shown
 * @param {boolean} isAll
 */
function rangeTools(query, shown, isAll) {
  /** @type {(text: string, title: string, from: number, to: number) => Child} */
  const move = (text, title, from, to) => {
    const [start, end] = shown ?? [0, 0];
    const onClick = () => go(rangeLink([start + (end - start) * from, start + (end - start) * to]));
    return h('button', { type: 'button', title, 'aria-label': title, disabled: !shown, onClick }, text);
  };
  /** @param {number | string} span */
  const choose = (span) => () => go(linkWith({ span, from: null, to: null }));
  return h(
    'div',
    { class: 'tools' },
    h(
      'div',
      { class: 'joined' },
      Object.entries(SPANS).map(([text, span]) => toggle(text, query.span === String(span), choose(span))),
      toggle('All', isAll, choose('all')),
    ),
    h(
      'div',
      { class: 'joined' },
      move('‹', 'Earlier', -0.5, 0.5),
      move('−', 'Zoom out', -0.5, 1.5),
      move('+', 'Zoom in', 0.25, 0.75),
      move('›', 'Later', 0.5, 1.5),
    ),
    query.from && button('Reset zoom', () => go(rangeLink(null))),
  );
}

/**
 * Columns of one key, one above the other. The address holds the span.
 * @param {object} props
 * @param {Query} props.query
 * @param {number} props.now
 * @param {string} props.stream
 * @param {Key} props.keyValues
 * @param {string[]} props.values
 * @param {{name: string, text: string}} [props.rule] to draw this rule's limits, and only its findings
 * @param {Span} [props.around] what to show with its context, if the address has no span
 * @param {Mark[]} [props.drafts]
 */
export function KeyCharts({ query, now, stream, keyValues: key, values, rule, around, drafts = [] }) {
  const [from, to] = query.from ? [Number(query.from), Number(query.to)] : (!query.span && around) || [null, null];
  const span = Number(query.span) || null;
  const about = { stream, key, values, rule: rule?.name };
  const chart = useLive(
    'chart',
    { ...about, from, to, span, hasContext: !query.from },
    { subject: JSON.stringify(about) },
  );
  const { data } = chart;
  const times = data?.traces.flatMap((trace) => [trace.time[0] ?? [], trace.time.at(-1) ?? []].flat()) ?? [];
  /** @type {Span | null} */
  const whole = times.length ? [Math.min(...times), Math.max(...times)] : null;
  /** @type {Span | null} */
  const range = data?.from != null && data.to != null ? [data.from, data.to] : whole;
  const hasBand = !rule || usesScore(rule.text);

  /** @type {(name: string, trace: Trace, marks: Mark[]) => Child} */
  const figure = (name, trace, marks) =>
    h(
      'figure',
      { key: name },
      h(
        'figcaption',
        null,
        h('strong', null, name),
        h(
          'span',
          { class: 'note' },
          counted(trace.rows, 'row'),
          hasBand && `, ${counted(trace.anomalies, 'anomaly', 'anomalies')}`,
        ),
      ),
      range &&
        h(Chart, {
          trace,
          range,
          marks,
          hasBand,
          limits: rule ? limitsOf(rule.text, name) : [],
          height: values.length > 1 ? 220 : 300,
          onZoom: (zoomed) => go(rangeLink(zoomed)),
        }),
    );

  /** @param {KeyChart} answer */
  function show({ newest, traces, marks, markCount }) {
    const width = range ? range[1] - range[0] : 0;
    const lastRow =
      newest === null ? 'This key has no rows yet.' : ['Last row: ', time(newest), `, ${ageText(newest, now)}.`];
    const isEmpty = !whole && newest !== null && values.length > 0;
    return h(
      'div',
      { class: chart.isOutdated ? 'figures outdated' : 'figures' },
      note(
        isEmpty && h('strong', { class: 'warn' }, 'No values in this span. '),
        lastRow,
        isEmpty && width > 0 && [' ', anchor(rangeLink([newest - width, newest + width / 20]), 'Go there')],
        markCount > 0 && ` ${counted(markCount, 'finding')} of saved rules in this span`,
        markCount > 0 &&
          (markCount > marks.length ? `, of which the newest ${counted(marks.length, 'is', 'are')} marked.` : '.'),
      ),
      traces.map((trace, i) => figure(values[i], trace, [...marks, ...drafts])),
    );
  }
  return h(Fragment, null, rangeTools(query, range, from === null && span === null), loaded(chart, show));
}
