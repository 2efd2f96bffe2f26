// What a chart can learn from the text of a rule.

const TOKEN =
  /--[^\n]*|\/\*.*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|-?\d+\.?\d*(?:e[+-]?\d+)?|[\p{L}_][\p{L}\d_]*|[<>]=?|\S/gisu;
const COMPARISON = /^[<>]=?$/;
const EDGES = ['when', 'and', 'or', 'as', 'for', 'clear', 'with', '(', ')', ',', ';', undefined];
const SAME_UNIT = ['avg', 'min', 'max', 'median', 'med'];

/** @param {string} text */
const tokens = (text) =>
  (text.match(TOKEN) ?? [])
    .filter((token) => !/^(--|\/\*)/.test(token))
    .map((token) => token.replace(/^"(.*)"$/s, (_, name) => name.replaceAll('""', '"')).toLowerCase());

/**
 * The numbers with which a rule compares a column as it is, as 90 in `cpu > 90`.
 * @param {string} text
 * @param {string} column
 */
export function limitsOf(text, column) {
  const name = column.toLowerCase();
  const words = tokens(text);
  for (let i = words.length; i >= 0; i--) {
    if (SAME_UNIT.includes(words[i]) && words[i + 2] === name && words[i + 3] === ')') words.splice(i, 4, name);
  }
  /** @type {(first: number, last: number) => boolean} */
  const standsAlone = (first, last) => EDGES.includes(words[first - 1]) && EDGES.includes(words[last + 1]);
  const found = words.flatMap((word, i) => {
    if (word !== name) return [];
    if (COMPARISON.test(words[i + 1]) && standsAlone(i, i + 2)) return [words[i + 2]];
    if (COMPARISON.test(words[i - 1]) && standsAlone(i - 2, i)) return [words[i - 2]];
    const between = words[i + 1] === 'not' ? i + 2 : i + 1;
    const isRange = words[between] === 'between' && words[between + 2] === 'and' && standsAlone(i, between + 3);
    return isRange ? [words[between + 1], words[between + 3]] : [];
  });
  return [...new Set(found.map(Number).filter(Number.isFinite))];
}

/** @param {string} text */
export const usesScore = (text) =>
  tokens(text).some((word) =>
    ['is_anomaly', 'anomaly_score', 'in_incident', 'lower_bound', 'upper_bound'].includes(word),
  );

/**
 * The columns to draw for a rule: those that it names, or else the stream's first value.
 * @param {string} text
 * @param {Outline} outline
 * @param {Key} key
 */
export function columnsOf(text, outline, key) {
  const words = tokens(text);
  const numbers = outline.columns.filter(({ name, isNumeric }) => isNumeric && !(name in key));
  const named = numbers.filter(({ name }) => words.includes(name.toLowerCase()));
  return (named.length ? named.slice(0, 4) : valuesOf(outline).slice(0, 1)).map(({ name }) => name);
}

/** @param {Outline} outline its numbers, the likely readings first */
export const valuesOf = ({ columns }) => [
  ...columns.filter(({ role }) => role === 'value'),
  ...columns.filter(({ role, isNumeric }) => isNumeric && role === ''),
];
