import { post, run } from '../api.js';

export const SAMPLE = 'sample_pumps';
const PUMPS = 12;
const STEPS = 720;
const STEP_MILLIS = 30_000;

/** @type {(pump: number, step: number) => number} a spike, a dip, and a rise that still lasts */
const fault = (pump, step) =>
  (pump === 3 && step === 430 ? 14 : 0) -
  (pump === 10 && step >= 560 && step < 580 ? 7 : 0) +
  (pump === 7 && step >= 690 ? 9 : 0);

/** Makes a stream with the last six hours of a dozen pumps. */
export async function loadSample() {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const noise = () => random() + random() + random() - 1.5;
  const now = Date.now() - (Date.now() % STEP_MILLIS);
  const lines = ['time,pump,temp,pressure'];
  for (let step = 0; step < STEPS; step++) {
    const time = new Date(now - (STEPS - 1 - step) * STEP_MILLIS).toISOString();
    for (let pump = 1; pump <= PUMPS; pump++) {
      const temp = 56 + pump / 2 + Math.sin(step / 90 + pump) + noise() + fault(pump, step);
      const pressure = 4 + noise() / 10 - fault(pump, step) / 15;
      lines.push(`${time},pump-${String(pump).padStart(2, '0')},${temp.toFixed(1)},${pressure.toFixed(2)}`);
    }
  }
  await run(`CREATE STREAM ${SAMPLE} (time TIMESTAMP, pump VARCHAR, temp DOUBLE, pressure DOUBLE)`);
  await post(`api/insert/${SAMPLE}`, lines.join('\n'));
}
