// Keeps what the page shows up to date, and knows when it is not.
import { useEffect, useState } from 'preact/hooks';
import { ask, pause, Unreachable } from './api.js';
import { Store, useStore } from './store.js';

const PAUSE_MILLIS = 2000;
const PATIENCE_MILLIS = 3000;

/** A slow answer is asked for less often, so that one viewer takes a small share of the server. */
const PAUSE_PER_WORK = 4;

/** @type {Set<{at: number, due: number, error: Error | null}>} */
const watches = new Set();

/** When the oldest part of the page was fetched, and why it cannot be trusted, if so. */
export const freshness = new Store({ at: 0, age: 0 });
export const doubt = new Store('');

const round = new Store(0);

/** Asks everything again, now. */
export const refresh = () => round.set(round.value + 1);

function judge() {
  const now = Date.now();
  const all = [...watches];
  const at = Math.min(now, ...all.map((watch) => watch.at || now));
  const isLate = all.some((watch) => watch.at && now > watch.due);
  freshness.set({ at, age: now - at });
  doubt.set(all.find((watch) => watch.error)?.error?.message ?? (isLate ? 'The server is not answering.' : ''));
}
setInterval(judge, 500);

/**
 * Asks again and again. An answer is never shown for another request, unless both have one `subject`.
 * @template {keyof Answers} N
 * @param {N} name
 * @param {Record<string, unknown> | null} request null to ask nothing
 * @param {object} [options]
 * @param {string} [options.subject]
 * @param {(answer: Answers[N]) => boolean} [options.isFinal]
 * @param {boolean} [options.isPulse] whether it is so cheap that a wait means an outage
 * @returns {Live<Answers[N]>}
 */
export function useLive(name, request, { subject, isFinal, isPulse } = {}) {
  const asked = JSON.stringify(request);
  const about = subject ?? asked;
  const [last, setLast] = useState({
    asked: '',
    about: '',
    data: /** @type {Answers[N] | null} */ (null),
    error: /** @type {Error | null} */ (null),
  });
  const [watch] = useState({ at: 0, due: 0, work: 0, error: /** @type {Error | null} */ (null) });
  const turn = useStore(round);

  useEffect(() => {
    if (!request) return;
    const stop = new AbortController();
    if (last.about !== about) watch.at = 0;
    watch.due = Date.now() + watch.work + PATIENCE_MILLIS;
    watches.add(watch);

    /** @param {Record<string, unknown>} body */
    async function poll(body) {
      while (!stop.signal.aborted) {
        const began = Date.now();
        const signal = isPulse ? AbortSignal.any([stop.signal, AbortSignal.timeout(10_000)]) : stop.signal;
        const outcome = await ask(name, body, signal).catch((/** @type {Error} */ error) => error);
        if (stop.signal.aborted) return;
        const work = isPulse ? 0 : Date.now() - began;
        if (outcome instanceof Unreachable || (isPulse && outcome instanceof Error)) {
          watch.error = outcome;
          setLast((old) => ({ asked, about, data: old.asked === asked ? old.data : null, error: outcome }));
          judge();
          await pause(PAUSE_MILLIS / 2);
          continue;
        }
        const rest = Math.max(PAUSE_MILLIS, Math.min(work * PAUSE_PER_WORK, 30_000));
        // Requests that were under way in an outage may never end.
        if (isPulse && watch.error) refresh();
        Object.assign(watch, { at: Date.now(), due: Date.now() + rest + work + PATIENCE_MILLIS, work, error: null });
        setLast({
          asked,
          about,
          ...(outcome instanceof Error ? { data: null, error: outcome } : { data: outcome, error: null }),
        });
        judge();
        if (!(outcome instanceof Error) && isFinal?.(outcome)) return void watches.delete(watch);
        await pause(rest);
      }
    }
    poll(request);
    return () => {
      stop.abort();
      watches.delete(watch);
    };
  }, [name, asked, turn]);

  return last.about === about && request
    ? { data: last.data, error: last.error, isOutdated: last.asked !== asked }
    : { data: null, error: null, isOutdated: false };
}

/** @param {string | null | undefined} stream */
export const useOutline = (stream) =>
  useLive('outline', stream ? { stream } : null, { isFinal: (outline) => outline.isSettled });
