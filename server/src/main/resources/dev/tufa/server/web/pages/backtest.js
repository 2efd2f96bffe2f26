// What a backtest found, beside what the saved rule has.
import { Fragment, h } from 'preact';
import { useState } from 'preact/hooks';
import { counted, keyText } from '../format.js';
import { linkWith } from '../route.js';
import { anchor, badge, button, note, section, table, time, toggle } from '../ui.js';

const STEP = 25;

/** @type {(a: Key, b: Key) => boolean} */
const isSameKey = (a, b) =>
  Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((name) => a[name] === b[name]);

/**
 * One key's findings as marks, with each raise joined to its clear.
 * @param {Backtest} backtest
 * @param {Key} key
 * @returns {Mark[]}
 */
export function draftMarks({ found, name }, key) {
  const own = (found?.newest ?? []).map(({ finding }) => finding).filter((finding) => isSameKey(finding.key, key));
  const cleared = new Set(own.filter(({ what }) => what === 'CLEARED').map(({ since }) => since));
  return own.flatMap(({ time: at, what, since }) => {
    const mark = { rule: name, isDraft: true };
    if (since === null) return { ...mark, what, isIncident: false, start: at, end: at };
    if (what === 'RAISED' && cleared.has(since)) return [];
    return { ...mark, what: 'incident', isIncident: true, start: since, end: what === 'CLEARED' ? at : null };
  });
}

/** @param {{id: string, title: string, side: Side, only: string, isFiltered: boolean}} props */
function Findings({ id, title, side, only, isFiltered }) {
  const [shown, setShown] = useState(STEP);
  const rows = side.newest.filter(({ isOnlyHere }) => isOnlyHere || !isFiltered);
  const chart = (/** @type {Key} */ key) => anchor(linkWith({ key: JSON.stringify(key) }), keyText(key), 'clip');
  return h(
    'div',
    { id },
    h('h3', null, `${title}: ${counted(side.count, 'row')}`, side.onlyHere > 0 && `, ${side.onlyHere} ${only}`),
    rows.length > 0 &&
      table(rows.slice(0, shown), [
        ['Time', ({ finding }) => time(finding.time)],
        ['Key', ({ finding }) => chart(finding.key), 'key'],
        [
          'Finding',
          ({ finding, isOnlyHere }) => [
            finding.what,
            ' ',
            isOnlyHere && badge(only, 'draft'),
            h('code', { class: 'note clip' }, finding.details),
          ],
          'main',
        ],
      ]),
    shown < rows.length && button('Show more', () => setShown(shown * 4)),
    shown >= rows.length &&
      side.count > side.newest.length &&
      note(`Only the newest ${counted(side.newest.length, 'row')} can be listed.`),
  );
}

/** @param {{found: Side, saved: Side | null}} props */
export function Comparison({ found, saved }) {
  const [isFiltered, setFiltered] = useState(false);
  return h(
    Fragment,
    null,
    section(
      'Backtest on the stored rows',
      saved && toggle('Only the differences', isFiltered, () => setFiltered(!isFiltered)),
      h(
        'div',
        { class: saved ? 'pair' : '' },
        saved &&
          h(Findings, { id: 'saved', title: 'The saved rule', side: saved, only: 'no longer found', isFiltered }),
        h(Findings, {
          id: 'found',
          title: 'This text',
          side: found,
          only: 'new',
          isFiltered: isFiltered && saved !== null,
        }),
      ),
    ),
  );
}
