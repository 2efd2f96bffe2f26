import { h } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../api.js';
import { errorBox } from '../ui.js';

/** @typedef {import('ace-builds').Ace.Editor} Ace */

const KEYWORDS = `STREAM DETECTOR ALERT PATTERN FORECAST CONTROLLER SOURCE SINK REPLACE WINDOW STEP METRICS CLEAR SILENT
  FOR WITH INTO VALUES SHOW QUALIFY OVER INTERVAL TIMESTAMP SECOND SECONDS MINUTE MINUTES HOUR HOURS DAY DAYS EXPLAIN`.split(
  /\s+/,
);
const FUNCTIONS = 'is_anomaly anomaly_score anomaly_kind expected_value is_change_point median percentile prev'.split(
  ' ',
);

/** @type {Promise<unknown> | null} */
let library = null;

/** @param {string} name */
const load = (name) =>
  new Promise((onload, fail) => {
    const onerror = () => fail(new Error('The editor could not be loaded. Open this page again.'));
    document.head.append(
      Object.assign(document.createElement('script'), { src: `console/${name}.js`, onload, onerror }),
    );
  });

/** Only the pages with an editor pay for it. */
function loadLibrary() {
  library ??= load('ace').then(() => Promise.all([load('ace-sql'), load('ace-completion')]));
  library.catch(() => {
    library = null;
  });
  return library;
}

/** @param {Entry[]} objects */
const completions = (objects) => [
  ...objects.map(({ sql, kind }) => ({ value: sql, meta: kind, score: 3 })),
  ...[...new Set(objects.flatMap(({ columns }) => columns))].map((value) => ({ value, meta: 'column', score: 2 })),
  ...KEYWORDS.map((value) => ({ value, meta: 'keyword', score: 1 })),
  ...FUNCTIONS.map((value) => ({ value, meta: 'function', score: 1 })),
];

/** SQL with Tufa's words. */
function tufaMode() {
  const mode = new (ace.require('ace/mode/sql').Mode)();
  mode.HighlightRules = class extends ace.require('ace/mode/sql_highlight_rules').SqlHighlightRules {
    constructor() {
      super();
      this.getRules().start.unshift({
        token: 'keyword',
        regex: `\\b(?:${KEYWORDS.join('|')})\\b`,
        caseInsensitive: true,
      });
    }
  };
  return mode;
}

/** @param {Ace} editor its selected text and where that starts, or else all */
export function selectionOf(editor) {
  const sql = editor.getSelectedText();
  const { row, column } = editor.getSelectionRange().start;
  return sql.trim()
    ? { sql, start: { line: row + 1, column: column + 1 } }
    : { sql: editor.getValue(), start: { line: 1, column: 1 } };
}

/**
 * Ctrl+Enter runs, Ctrl+Space completes, and Escape lets Tab leave.
 * @param {object} props
 * @param {string} props.text
 * @param {(text: string) => void} props.onChange
 * @param {() => void} props.onRun
 * @param {Fault | null} props.fault
 * @param {Entry[] | null} props.objects
 * @param {{current: Ace | null}} [props.handle]
 */
export function Editor(props) {
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const latest = useRef(props);
  latest.current = props;
  const [editor, setEditor] = useState(/** @type {Ace | null} */ (null));
  const [error, setError] = useState('');

  useEffect(() => {
    /** @type {Ace | undefined} */
    let made;
    loadLibrary().then(
      () => {
        if (box.current) made = create(box.current, latest);
        if (latest.current.handle) latest.current.handle.current = made ?? null;
        setEditor(made ?? null);
      },
      (failure) => setError(messageOf(failure)),
    );
    return () => made?.destroy();
  }, []);

  // At once: by the time of a plain effect, the next key may have been typed.
  useLayoutEffect(() => {
    if (editor && editor.getValue() !== props.text) editor.setValue(props.text, 1);
  }, [editor, props.text]);

  useEffect(() => {
    const place = props.fault?.place;
    if (!editor || !place) return;
    const { session } = editor;
    const [row, column] = [place.line - 1, place.column - 1];
    const length = /^(\w+|"[^"]*"|'[^']*')/.exec(session.getLine(row).slice(column))?.[0].length ?? 1;
    const marker = session.addMarker(new ace.Range(row, column, row, column + length), 'fault', 'text');
    session.setAnnotations([{ row, column, text: props.fault?.message ?? '', type: 'error' }]);
    editor.scrollToLine(row, true, false);
    return () => {
      session.removeMarker(marker);
      session.clearAnnotations();
    };
  }, [editor, props.fault]);

  return h('div', { class: 'editor' }, errorBox(error), h('div', { ref: box }));
}

/** @type {(box: HTMLElement, props: {current: Parameters<typeof Editor>[0]}) => Ace} */
function create(box, props) {
  const editor = ace.edit(box, {
    value: props.current.text,
    mode: tufaMode(),
    useWorker: false,
    minLines: 7,
    maxLines: 22,
    tabSize: 2,
    wrap: true,
    showPrintMargin: false,
    showFoldWidgets: false,
    behavioursEnabled: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: 'SQL',
    enableBasicAutocompletion: true,
  });
  editor.completers = [
    ace.require('ace/ext/language_tools').keyWordCompleter,
    {
      getCompletions: (_editor, _session, _place, _prefix, give) =>
        give(null, completions(props.current.objects ?? [])),
    },
  ];
  editor.renderer.setScrollMargin(8, 8, 0, 0);
  editor.on('change', () => props.current.onChange(editor.getValue()));
  editor.commands.addCommand({
    name: 'run',
    bindKey: { win: 'Ctrl-Enter', mac: 'Command-Enter|Ctrl-Enter' },
    exec: () => props.current.onRun(),
  });
  // A key that is held down must not run a script twice.
  box.addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.stopPropagation(),
    true,
  );
  return editor;
}
