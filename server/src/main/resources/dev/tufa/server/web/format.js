// Imports nothing, because scan's report holds a copy of this file.

const PLAIN = new Intl.NumberFormat('en', { maximumFractionDigits: 20 });

/** @param {number} number with all its digits */
export function exact(number) {
  const size = Math.abs(number);
  return size >= 1e15 || (size > 0 && size < 1e-6) ? number.toExponential() : PLAIN.format(number + 0);
}

/**
 * With the digits that tell numbers apart which differ by `step`.
 * @param {number} number
 * @param {number} step
 */
export function rounded(number, step) {
  const digits = Math.floor(Math.log10(Math.abs(number))) - Math.floor(Math.log10(step)) + 1;
  return digits >= 1 ? exact(Number(number.toPrecision(Math.min(digits, 16)))) : '0';
}

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${exact(count)} ${count === 1 ? one : many}`;

/** @param {number} score cut and not rounded, so that only an anomaly reads 0.50 */
export const scoreText = (score) => (Math.floor(score * 100) / 100).toFixed(2);

/**
 * @param {number} millis
 * @param {boolean} isLocal
 */
export function timeText(millis, isLocal) {
  const date = new Date(millis - (isLocal ? new Date(millis).getTimezoneOffset() * 60_000 : 0));
  if (Number.isNaN(date.getTime())) return String(millis);
  return date
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z/, '');
}

/** @param {boolean} isLocal */
export const zoneName = (isLocal) => (isLocal ? Intl.DateTimeFormat().resolvedOptions().timeZone : 'UTC');

/** @param {number} millis in its two largest units */
export function durationText(millis) {
  const seconds = Math.floor(Math.abs(millis) / 1000);
  /** @type {[number, string][]} */
  const parts = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'min'],
    [seconds % 60, 's'],
  ];
  const first = parts.findIndex(([count]) => count > 0);
  const shown = first < 0 ? parts.slice(3) : parts.slice(first, first + 2).filter(([count]) => count > 0);
  return shown.map((part) => part.join(' ')).join(' ');
}

/** @type {(millis: number, now: number) => string} */
export const ageText = (millis, now) =>
  millis > now + 5000 ? `in ${durationText(millis - now)}` : `${durationText(Math.max(0, now - millis))} ago`;

/** @param {Key} key */
export const keyText = (key) =>
  Object.entries(key)
    .map(([name, text]) => `${name}=${text ?? 'NULL'}`)
    .join(', ');
