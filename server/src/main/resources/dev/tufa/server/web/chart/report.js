// Draws scan's report, whose elements hold their data. A chart is made when it comes into view.
import { Plot } from './plot.js';

/** @type {Map<Element, (incident: Span | null) => void>} */
const charts = new Map();

/** @param {HTMLElement} box */
function chartOf(box) {
  const made = charts.get(box);
  if (made) return made;
  /** @type {Trace} */
  const trace = JSON.parse(box.dataset.trace ?? '');
  /** @type {Mark[]} */
  let marks = [];
  /** @param {Span | null} range */
  const zoom = (range) => plot.show({ trace, range, hasBand: true, isLocal: false, marks, limits: [] });
  const plot = new Plot(box, {
    height: 260,
    isTimed: box.dataset.timed === 'true',
    onZoom: zoom,
    markLabel: 'This incident',
  });
  /** @param {Span | null} incident */
  function show(incident) {
    if (!incident) return zoom(null);
    const [start, end] = incident;
    const before = Math.max(0, trace.time.findIndex((time) => time >= start) - 100);
    const after = Math.min(trace.time.length - 1, trace.time.findLastIndex((time) => time <= end) + 100);
    marks = [{ rule: 'This incident', what: '', isIncident: true, start, end }];
    zoom([trace.time[before], trace.time[after]]);
  }
  charts.set(box, show);
  show(null);
  return show;
}

function showIncident() {
  const link = [...document.querySelectorAll('a')].find((each) => each.dataset.chart && each.hash === location.hash);
  const section = document.getElementById(link?.dataset.chart ?? '');
  const box = section?.querySelector('.chart');
  if (!link || !(box instanceof HTMLElement)) return;
  chartOf(box)([Number(link.dataset.start), Number(link.dataset.end)]);
  section?.scrollIntoView();
}

const sightings = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) chartOf(/** @type {HTMLElement} */ (target));
  },
  { rootMargin: '100%' },
);
for (const box of document.querySelectorAll('[data-trace]')) sightings.observe(box);
addEventListener('hashchange', showIncident);
addEventListener(
  'click',
  ({ target }) => target instanceof HTMLAnchorElement && target.hash === location.hash && showIncident(),
);
showIncident();
