import { Fragment, h } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useLive } from '../live.js';
import { amend, home, link } from '../route.js';
import { Editor, selectionOf } from '../sql/editor.js';
import { Result } from '../sql/result.js';
import { addToHistory, maySecret, pastScripts, runScript, script, stop, update } from '../sql/runner.js';
import { recall, remember, Store, useStore } from '../store.js';
import { button, Copy, errorBox, heading, note, select } from '../ui.js';

const EXAMPLES = {
  'What is here': 'SHOW TABLES',
  'Open incidents': 'SELECT name, key, since, severity, message FROM sys.open_alerts ORDER BY since DESC',
  'A stream and an alert': `CREATE STREAM sensor (time TIMESTAMP, device VARCHAR, temp DOUBLE);
CREATE ALERT too_hot ON sensor PARTITION BY device WHEN temp > 80;
INSERT INTO sensor VALUES (CURRENT_TIMESTAMP, 'boiler', 95);
SELECT * FROM too_hot;`,
  'Send alerts to Slack': `-- SLACK_URL is a variable in the server's environment.
CREATE SINK slack FROM ALL ALERTS WITH (type = 'webhook', format = 'slack', url = '\${SLACK_URL}');
ALTER SINK slack TEST;`,
};

const draft = new Store(recall('sql') ?? EXAMPLES['What is here']);
const isKept = new Store(true);

/** @param {string} text */
function write(text) {
  if (text === draft.value) return;
  draft.set(text);
  isKept.set(remember('sql', maySecret(text) ? null : text) && !maySecret(text));
  if (script.value.fault?.place) update({ fault: { ...script.value.fault, place: null } });
}

/** @param {string} text takes the draft's place, which the history keeps */
function open(text) {
  addToHistory(draft.value);
  write(text);
}

/** @param {PageProps} props */
export function SqlPage({ query }) {
  const text = useStore(draft);
  const { isRunning, progress, warnings, fault, result } = useStore(script);
  const objects = useLive('objects', {}).data;
  const handle = useRef(/** @type {import('../sql/editor.js').Ace | null} */ (null));

  // A link's query is never run unasked, and leaves the address so that a reload keeps later edits.
  useEffect(() => {
    if (query.q === undefined) return;
    open(query.q);
    amend({ q: null });
  }, [query.q]);
  useEffect(() => () => script.value.isLive && stop(), []);

  function run() {
    const { sql, start } = handle.current ? selectionOf(handle.current) : { sql: text, start: { line: 1, column: 1 } };
    runScript(sql, start);
  }
  /** @type {(label: string, choices: [string, string][]) => Child} */
  const menu = (label, choices) => select(label, '', [['', label], ...choices], (sql) => sql && open(sql));
  return h(
    Fragment,
    null,
    heading(
      'SQL',
      menu(
        'Examples',
        Object.entries(EXAMPLES).map(([title, sql]) => [sql, title]),
      ),
      menu(
        'History',
        pastScripts().map((sql) => [sql, sql.replace(/\s+/g, ' ').slice(0, 70)]),
      ),
      h(Copy, { label: 'Copy link', text: () => home + link('sql', { q: text }) }),
    ),
    h(
      'section',
      null,
      h(Editor, { text, onChange: write, onRun: run, fault, objects, handle }),
      h(
        'div',
        { class: 'tools' },
        button('Run', run, { class: 'primary', disabled: isRunning }),
        button('Stop', stop, { disabled: !isRunning }),
        h('span', { id: 'progress', role: 'status' }, progress),
        h('span', { class: 'note end wide' }, 'Ctrl+Enter runs the selection or all. Ctrl+Space completes.'),
      ),
      errorBox(fault?.message),
      warnings.map((warning) => h('p', { class: 'notice' }, warning)),
      !useStore(isKept) && note('The browser does not store this text, since it is very long or may hold a password.'),
    ),
    result && h(Result, { result }),
  );
}
