package dev.tufa.udf.score;

import java.io.IOException;

/**
 * Limits for one signal, above and below zero, that lie a margin beyond its usual block peaks. A
 * few incidents do not move them, so an anomaly that repeats is found each time, until it is so
 * common that it is a habit.
 */
final class RarityLimits {
  private static final double GROSS_MARGIN = 2.4;
  private static final double GROSS_LIGHT_TAIL = 1.28;
  private static final double HEAVIEST_TAIL = 3.3;
  private static final double HABIT_MARGIN = 1.25;
  private static final double YOUNG_ROWS = 500;
  private static final long MATURE_ROWS = 16_000;

  private final BlockPeaks above = new BlockPeaks();
  private final BlockPeaks below = new BlockPeaks();
  private double highest;
  private double lowest;
  private double upper;
  private double lower;
  private double grossUpper;
  private double grossLower;

  void observe(double signal) {
    highest = Math.max(highest, signal);
    lowest = Math.min(lowest, signal);
  }

  /** The distance from zero at which a signal of this sign is rare. */
  double limit(double sign) {
    return sign < 0 ? lower : upper;
  }

  /** The distance from zero at which a signal of this sign is beyond doubt. */
  double grossLimit(double sign) {
    return sign < 0 ? grossLower : grossUpper;
  }

  int blocks() {
    return above.count();
  }

  void endBlock() {
    above.add(highest);
    below.add(Math.abs(lowest));
    highest = 0;
    lowest = 0;
  }

  void keepLast(int blocks) {
    above.keepLast(blocks);
    below.keepLast(blocks);
  }

  void mergeBlocks() {
    above.mergePairs();
    below.mergePairs();
  }

  /**
   * Derives the limits for the next block.
   *
   * @param caution at least 1, and more while there are few blocks to go by
   */
  void setLimits(Pace pace, long rows, double caution, double noise, double floor) {
    above.separate(noise);
    below.separate(noise);
    double up = above.high(pace);
    double down = below.high(pace);
    double upTail = up / (above.median() + Numbers.TINY);
    double downTail = down / (below.median() + Numbers.TINY);
    // A series that often leaps one way is given some room the other way too.
    double shared = Numbers.geometricMean(up, down);
    double margin = caution * pace.rareMargin;
    double usualUp = Math.max(floor, margin * Math.max(up, shared));
    double usualDown = Math.max(floor, margin * Math.max(down, shared));
    grossUpper = Math.max(usualUp, up * grossMargin(upTail, pace));
    grossLower = Math.max(usualDown, down * grossMargin(downTail, pace));
    upper = Math.min(grossUpper, usualUp * tailRoom(upTail, pace, rows));
    lower = Math.min(grossLower, usualDown * tailRoom(downTail, pace, rows));
    // A slow series' blocks are too short for a few of them to make a habit.
    if (pace != Pace.SLOW) {
      upper = Math.max(upper, HABIT_MARGIN * above.habitual());
      lower = Math.max(lower, HABIT_MARGIN * below.habitual());
      grossUpper = Math.max(grossUpper, upper);
      grossLower = Math.max(grossLower, lower);
    }
  }

  /**
   * The largest of n heavy-tailed peaks grows as a power of n. So, as a series ages, what is rare
   * in it lies ever farther beyond the peaks that are kept.
   */
  private static double tailRoom(double tail, Pace pace, long rows) {
    if (tail <= pace.lightTail || rows <= YOUNG_ROWS) {
      return 1;
    }
    double age = StrictMath.log(Math.min(rows, MATURE_ROWS) / YOUNG_ROWS);
    return StrictMath.pow(Math.min(HEAVIEST_TAIL, tail / pace.lightTail), pace.tailGrowth * age);
  }

  /** The heavier the tail of the peaks, the farther out a value must be to be gross. */
  private static double grossMargin(double tail, Pace pace) {
    double excess = Math.max(1, Math.min(6, tail / GROSS_LIGHT_TAIL));
    return GROSS_MARGIN * (pace == Pace.SLOW ? excess : excess * excess * excess);
  }

  long sizeBytes() {
    return 72 + above.sizeBytes() + below.sizeBytes();
  }

  void sync(StateIo io) throws IOException {
    above.sync(io);
    below.sync(io);
    highest = io.sync(highest);
    lowest = io.sync(lowest);
    upper = io.sync(upper);
    lower = io.sync(lower);
    grossUpper = io.sync(grossUpper);
    grossLower = io.sync(grossLower);
  }
}
