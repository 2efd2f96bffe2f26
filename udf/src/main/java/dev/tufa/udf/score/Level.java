package dev.tufa.udf.score;

import java.io.IOException;

/** One level at which a series has been seen: a candidate for one of its {@link Modes}. */
final class Level {
  /** A value belongs to a level within this many spreads of its mean. */
  static final double REACH = 6;

  private static final double APART_SPREADS = 3.5;
  private static final double MEMORY = 500;
  private static final double STAY_FADE = 0.99;
  private static final double BRIEF_ROWS = 4;

  double mean;

  /** The mean absolute deviation. */
  double spread;

  int rows;
  int visits;

  /** Whether it is visited often enough to be one of the series' modes. */
  boolean isMode;

  boolean isDropped;

  /** Whether every value so far was the same. */
  private boolean isExact = true;

  private double longestStay;

  Level(double mean, double spread) {
    this.mean = mean;
    this.spread = spread;
  }

  boolean isWithin(double spreads, double value) {
    return Math.abs(value - mean) <= spreads * (spread + Numbers.resolution(Math.abs(mean)));
  }

  boolean overlaps(Level other) {
    return Math.abs(mean - other.mean) <= APART_SPREADS * (spread + other.spread);
  }

  void learn(double value) {
    double gain = Numbers.gain(++rows, MEMORY);
    isExact &= value == mean;
    spread += (Math.abs(value - mean) + Numbers.TINY - spread) * Math.min(gain, 0.2);
    mean += (value - mean) * gain;
  }

  boolean isExact() {
    return isExact;
  }

  /** Whether the series comes here for a row or two, as slow requests do, and does not stay. */
  boolean isBrief() {
    return rows < BRIEF_ROWS * visits;
  }

  void endStay(long stay) {
    double taught = isMode ? Math.min((double) stay, stayLimit()) : stay;
    longestStay = Math.max(longestStay * STAY_FADE, taught);
  }

  /** The more that stays vary, the farther the limit lies beyond the longest. */
  double stayLimit() {
    double usual = (double) rows / Math.max(1, visits);
    return 3 + longestStay + Math.max(longestStay / 4, 2 * (longestStay - usual));
  }

  void sync(StateIo io) throws IOException {
    mean = io.sync(mean);
    spread = io.sync(spread);
    rows = io.sync(rows);
    visits = io.sync(visits);
    isMode = io.sync(isMode);
    isExact = io.sync(isExact);
    longestStay = io.sync(longestStay);
  }
}
