import { rounded } from '../format.js';

/** Maps values of any size to the range 0 to 1, in which the chart library is at home. */
export class Scale {
  /**
   * Holds the values and the limits, and as much of the band as leaves the values room.
   * @param {number[]} values
   * @param {number[]} band
   */
  constructor(values, band) {
    // Halves, so that no difference overflows.
    let low = values.reduce((least, value) => Math.min(least, value / 2), Infinity);
    let high = values.reduce((most, value) => Math.max(most, value / 2), -Infinity);
    if (low > high) [low, high] = [0, 0.5];
    const spread = high - low || Math.abs(high) / 10 || 0.5;
    const room = spread / 3;
    const [floor, ceiling] = [low < 0 ? low - room : Math.max(0, low - room), high + room];
    if (low === high) [low, high] = [low - spread, high + spread];
    for (const bound of band) {
      low = Math.min(low, Math.max(bound / 2, floor));
      high = Math.max(high, Math.min(bound / 2, ceiling));
    }
    this.low = low - (high - low) / 20;
    this.size = (high - low) * 1.14;
  }

  /** @param {number | null} value what is far outside is brought near */
  place = (value) => (value === null ? null : Math.max(-9, Math.min(9, (value / 2 - this.low) / this.size)));

  /** @param {number} most at least 3 */
  ticks(most) {
    const least = Math.max((this.size / most) * 2, Math.abs(this.low) * 2e-15);
    const unit = Number(`1e${Math.floor(Math.log10(least))}`);
    const step = [1, 2, 5, 10].map((factor) => factor * unit).find((each) => each >= least) ?? least;
    const first = Math.ceil(this.low / (step / 2));
    return Array.from({ length: most + 1 }, (_, i) => (first + i) * step)
      .map((value) => ({ place: this.place(value) ?? 0, label: rounded(value, unit) }))
      .filter(({ place }) => place <= 1);
  }
}
