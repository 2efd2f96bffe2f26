import { Fragment, h } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { ask, faultOf, run } from '../api.js';
import { columnsOf, valuesOf } from '../chart/rule-text.js';
import { KeyCharts } from '../chart/view.js';
import { counted, keyText } from '../format.js';
import { useLive, useOutline } from '../live.js';
import { go, keyOf, link, namesOf } from '../route.js';
import { Editor } from '../sql/editor.js';
import { maySecret } from '../sql/runner.js';
import { recall, remember, Store, useStore } from '../store.js';
import {
  anchor,
  button,
  errorBox,
  heading,
  loaded,
  note,
  section,
  select,
  statusBadge,
  unlessReader,
  useAction,
} from '../ui.js';
import { Comparison, draftMarks } from './backtest.js';
import { chartable } from './chart.js';
import { RULE_KINDS, troubleOf } from './rules.js';

const HEADER = /^((?:\s|--[^\n]*\n|\/\*.*?\*\/)*)CREATE\s+(?:OR\s+REPLACE\s+)?(\w+)\s+(?:IF\s+NOT\s+EXISTS\s+)?/is;

/** The name of the rule that was just saved, which its own page then reports. */
const justSaved = new Store('');

/** @param {string} definition */
const replacing = (definition) => definition.replace(HEADER, '$1CREATE OR REPLACE $2 ').trim();

/** @type {(outline: Outline, query: Query) => string} */
function firstAlert(outline, query) {
  const keys = outline.columns.filter(({ name, role }) => namesOf(query.by)?.includes(name) ?? role === 'key');
  const value = outline.columns.find(({ name }) => name === query.value) ?? valuesOf(outline)[0];
  const time = outline.columns.find(({ role }) => role === 'time');
  return [
    `CREATE ALERT ${outline.ruleSql} ON ${outline.sql}`,
    keys.length > 0 && `  PARTITION BY ${keys.map(({ sql }) => sql).join(', ')}`,
    value ? `  WHEN is_anomaly(${value.sql}, ${time?.sql})` : '  WHEN SILENT FOR 5 MINUTES',
    "  WITH (severity = 'warning')",
  ]
    .filter(Boolean)
    .join('\n');
}

/** @param {Backtest} plan */
function effectOf({ effect, kind, name, found, saved }) {
  const rows = found ? ` It starts with the ${counted(found.count, 'row')} of this backtest.` : '';
  const kept = saved ? `the ${counted(saved.count, 'row')} that it has` : 'its rows';
  return {
    CREATE: `Save creates the ${kind} ${name}.${rows}`,
    REPLACE: `Save replaces the ${kind} ${name}. This text then judges new rows, and the past is not rewritten: it keeps ${kept}, unless its keys change.`,
    NOTHING: `Save changes nothing: ${name} exists, and the text says IF NOT EXISTS. Write CREATE OR REPLACE to change it.`,
    REFUSED: `This cannot be saved, since the name ${name} is taken. Choose another, or write CREATE OR REPLACE.`,
  }[effect];
}

/** @param {PageProps & {name: string, text: string, stream: string, keys: string[], backtest: Backtest | null}} props */
function RuleChart({ query, status, name, text, stream, keys, backtest }) {
  const outline = useOutline(stream);
  const picked = keyOf(query.key);
  const isPicked =
    picked !== null && keys.length === Object.keys(picked).length && keys.every((each) => each in picked);
  const known = keys.length === 0 ? {} : isPicked ? picked : backtest?.found?.newest[0]?.finding.key;
  const value = outline.data && columnsOf(text, outline.data, Object.fromEntries(keys.map((each) => [each, null])))[0];
  const worst = useLive('fleet', !known && value ? { stream, keys, value, limit: 1 } : null, {
    isFinal: ({ total }) => total > 0,
  });
  const key = known ?? worst.data?.items[0]?.member.key;
  if (!key) return null;
  const drafts = backtest ? draftMarks(backtest, key) : [];
  return section(
    [stream, ' ', h('span', { class: 'faint' }, keyText(key))],
    keys.length > 0 && anchor(link('chart', { stream, by: JSON.stringify(keys) }), 'Other keys'),
    loaded(outline, (columns) =>
      h(KeyCharts, {
        query,
        now: status.now,
        stream,
        keyValues: key,
        values: columnsOf(text, columns, key),
        rule: { name, text },
        drafts,
      }),
    ),
  );
}

/** @param {PageProps & {objects: Entry[], entry: Entry | undefined, slot: string, original: string}} props */
function Workbench(props) {
  const { status, objects, entry, slot, original } = props;
  const [edited, setEdited] = useState(recall(slot));
  const [fault, setFault] = useState(/** @type {Fault | null} */ (null));
  const [tried, setTried] = useState(/** @type {{text: string, plan: Backtest} | null} */ (null));
  const { act, isBusy, error } = useAction();
  const stopper = useRef(new AbortController());
  useEffect(() => () => stopper.current.abort(), []);
  const text = edited ?? original;
  const plan = tried?.text === text ? tried.plan : null;
  const isSaved = useStore(justSaved) === entry?.name && edited === null;

  /** @param {string} next */
  function write(next) {
    setEdited(next === original ? null : next);
    remember(slot, next === original || maySecret(next) ? null : next);
    setFault(null);
  }

  /** @param {boolean} isSaving */
  const submit = (isSaving) =>
    act(async () => {
      stopper.current = new AbortController();
      const { signal } = stopper.current;
      let start;
      setFault(null);
      justSaved.set('');
      try {
        const statements = await ask('split', { sql: text }, signal);
        if (statements.length !== 1) throw new Error('Write one CREATE statement here. The SQL page runs scripts.');
        const [{ sql }] = statements;
        start = statements[0].start;
        const answer = await ask('backtest', { sql, run: !isSaving }, signal);
        if (!RULE_KINDS.includes(answer.kind))
          throw new Error(`A ${answer.kind} is not a rule. Create it on the SQL page.`);
        if (!isSaving || !['CREATE', 'REPLACE'].includes(answer.effect)) return setTried({ text, plan: answer });
        await run(sql);
        remember(slot, null);
        setEdited(null);
        setTried(null);
        justSaved.set(answer.name);
        go(link('rule', { name: answer.name, key: props.query.key }));
      } catch (failure) {
        if (!signal.aborted) setFault(faultOf(failure, start));
      }
    });

  const trouble = entry && troubleOf(status, entry);
  const stream = plan?.source ?? entry?.source;
  const keys = plan?.source ? plan.keys : (entry?.keys ?? []);
  const resume = () => act(() => run(`ALTER ${entry?.kind} ${entry?.sql} RESUME`));
  return h(
    Fragment,
    null,
    trouble &&
      h(
        'p',
        { class: 'error' },
        trouble.cause,
        ' ',
        trouble.status === 'stopped' && button('Resume', resume, unlessReader(status)),
      ),
    h(
      'section',
      null,
      h(Editor, { text, onChange: write, onRun: () => submit(false), fault, objects }),
      h(
        'div',
        { class: 'tools' },
        button('Backtest', () => submit(false), { class: 'primary', disabled: isBusy }),
        button('Save', () => submit(true), { disabled: isBusy, ...unlessReader(status) }),
        isBusy && button('Stop', () => stopper.current.abort()),
        edited !== null && button('Discard the draft', () => write(original)),
        h('span', { class: 'note end wide' }, 'Also: WHEN temp > 80 FOR 5 MINUTES, or WHEN SILENT FOR 2 MINUTES'),
      ),
      errorBox(fault?.message ?? error),
      plan && h('p', { id: 'effect', class: 'notice' }, effectOf(plan)),
      plan &&
        !['alert', 'detector'].includes(plan.kind) &&
        note('The text is sound. Only alerts and detectors can be backtested.'),
      isSaved &&
        h(
          'p',
          { id: 'effect', class: 'notice good' },
          `Saved. It has ${counted(entry.rows ?? 0, 'row')} so far. `,
          entry.kind === 'alert' && anchor(link('incidents', { rule: entry.name, state: 'all' }), 'See its incidents'),
        ),
    ),
    stream &&
      h(RuleChart, {
        ...props,
        name: plan?.name ?? entry?.name ?? '',
        text: plan ? text : original,
        stream,
        keys,
        backtest: plan,
      }),
    plan?.found && h(Comparison, { found: plan.found, saved: plan.saved }),
  );
}

/** @param {PageProps} props */
export function RulePage(props) {
  const { query, status } = props;
  const objects = useLive('objects', {});
  const streams = chartable(objects.data ?? []).map(({ name }) => name);
  const stream = query.name ? null : (query.stream ?? streams[0]);
  const outline = useOutline(stream);

  /** @param {Entry[]} all */
  function show(all) {
    const entry = all.find(
      ({ name, kind }) => RULE_KINDS.includes(kind) && name.toLowerCase() === query.name?.toLowerCase(),
    );
    /** @type {(slot: string, original: string) => Child} */
    const workbench = (slot, original) => h(Workbench, { ...props, key: slot, objects: all, entry, slot, original });
    if (entry) {
      const rows = link('sql', { q: `SELECT * FROM ${entry.sql} ORDER BY 1 DESC LIMIT 100` });
      return [
        heading(
          [entry.name, ' ', statusBadge(troubleOf(status, entry)?.status ?? 'running')],
          entry.kind === 'alert' &&
            anchor(link('incidents', { rule: entry.name, state: 'all' }), 'Incidents', 'button'),
          anchor(rows, 'Its rows', 'button'),
        ),
        workbench(`rule ${entry.name}`, replacing(entry.definition ?? '')),
      ];
    }
    if (query.name)
      return justSaved.value === query.name ? note('Loading…') : errorBox(`There is no rule named ${query.name}.`);
    if (!stream)
      return [heading('New rule'), note('A rule needs a stream to watch. ', anchor('#start', 'Add data'), '.')];
    return [
      heading(
        'New rule',
        select('Stream', stream, streams, (name) => go(link('rule', { stream: name }))),
      ),
      loaded(outline, (known) => workbench(`new rule on ${known.name}`, firstAlert(known, query))),
    ];
  }
  return loaded(objects, show);
}
