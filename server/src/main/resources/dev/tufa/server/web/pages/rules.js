import { Fragment, h } from 'preact';
import { exact } from '../format.js';
import { useLive } from '../live.js';
import { amend, link } from '../route.js';
import { anchor, heading, loaded, matches, note, pageOf, pager, Search, select, statusBadge, table } from '../ui.js';

export const RULE_KINDS = ['alert', 'detector', 'pattern', 'forecast', 'controller'];

/** @type {(status: Status, entry: Entry) => Trouble | undefined} */
export const troubleOf = (status, entry) =>
  status.troubles.find(({ kind, name }) => kind === entry.kind && name === entry.name);

/** @param {PageProps} props */
export function RulesPage({ query, status, summary }) {
  const objects = useLive('objects', {});
  const { kind = '' } = query;

  /** @param {Entry[]} all */
  function list(all) {
    const rules = all
      .filter((entry) => (kind ? entry.kind === kind : RULE_KINDS.includes(entry.kind)))
      .map((entry) => ({
        entry,
        trouble: troubleOf(status, entry),
        open: entry.kind === 'alert' ? summary?.openByRule[entry.name] : undefined,
      }))
      .filter(({ entry, trouble }) => matches(query, entry.name, entry.definition, trouble?.status ?? 'running'))
      .sort((a, b) => Number(!a.trouble) - Number(!b.trouble) || (b.open ?? 0) - (a.open ?? 0));
    if (rules.length === 0)
      return h('div', { class: 'empty' }, note(query.q || kind ? 'No rule matches.' : 'There are no rules yet.'));
    return [
      table(
        pageOf(rules, query),
        [
          ['Status', ({ trouble }) => statusBadge(trouble?.status ?? 'running'), 'bare'],
          [
            'Rule',
            ({ entry, trouble }) => [
              anchor(link('rule', { name: entry.name }), h('strong', null, entry.name)),
              trouble
                ? h('div', { class: 'bad clip' }, trouble.cause)
                : h('code', { class: 'note clip' }, entry.definition),
            ],
            'main',
          ],
          ['Kind', ({ entry }) => entry.kind],
          ['Reads', ({ entry: { source } }) => source && anchor(link('chart', { stream: source }), source)],
          [
            'Open',
            ({ entry, open }) => (open ? anchor(link('incidents', { rule: entry.name }), exact(open)) : open),
            'number',
          ],
          ['Rows written', ({ entry }) => entry.rows !== null && exact(entry.rows), 'number'],
        ],
        ({ entry }) => entry.name,
      ),
      pager(query, rules.length),
    ];
  }
  return h(
    Fragment,
    null,
    heading('Rules', anchor(link('rule'), 'New rule', 'button primary')),
    h(
      'section',
      null,
      h(
        'div',
        { class: 'tools' },
        h(Search, { query, label: 'Search names and texts' }),
        select('Kind', kind, [['', 'Any kind'], ...RULE_KINDS], (choice) =>
          amend({ kind: choice || null, skip: null }),
        ),
      ),
      loaded(objects, list),
    ),
  );
}
