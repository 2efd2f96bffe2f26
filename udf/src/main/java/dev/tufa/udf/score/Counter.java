package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The habit of a running total: it hardly ever falls, except to start again. Its residual is its
 * rise over one usual gap between rows.
 */
final class Counter extends Habit {
  private static final int LEAST_RISES = 24;
  private static final int RISES_PER_FALL = 50;
  private static final int MEMORY = 4096;
  private static final int REST_ROWS = 1024;
  private static final double GAIN = 0.05;
  private static final double EVEN_GAP = 0.02;

  private double previous = Double.NaN;
  private long lastClock;
  private int rises;
  private int falls;
  private int restarts;
  private int restRows;
  private double usualGap;
  private double usualRise;

  // Set by residual, for the row at hand.
  private double from;
  private double unit = 1;

  @Override
  double residual(double value, long clock) {
    double gaps = gaps(clock);
    unit = Math.max(1, gaps);
    from = Numbers.tame(previous + usualRise * (gaps - unit));
    // The first restart may be news. After it they are routine.
    return isRestart(value) && restarts > 0 ? Double.NaN : (value - from) / unit;
  }

  /** The time since the last row, in usual gaps. */
  private double gaps(long clock) {
    double gaps = clock > lastClock && usualGap > 0 ? ((double) clock - lastClock) / usualGap : 1;
    return Math.abs(gaps - 1) < EVEN_GAP ? 1 : Math.min(gaps, 1e6);
  }

  private boolean isRestart(double value) {
    return value >= 0 && value < previous / 2;
  }

  void learn(double value, long clock) {
    if (restRows > 0) {
      restRows--;
      previous = value;
      lastClock = clock;
      return;
    }
    if (value >= previous) {
      double gain = Math.max(GAIN, 1.0 / (rises + 1));
      double gap = (double) clock - lastClock;
      if (gap > 0) {
        usualGap += usualGap == 0 ? gap : (Math.min(gap, 4 * usualGap) - usualGap) * gain / 4;
      }
      usualRise += (value - previous + Numbers.TINY - usualRise * Math.min(4, gaps(clock))) * gain;
    }
    if (value > previous) {
      rises++;
    } else if (rises >= LEAST_RISES / 2 && falls <= rises / RISES_PER_FALL && isRestart(value)) {
      restarts = 1;
    } else if (value < previous) {
      falls++;
    }
    if (falls > LEAST_RISES + rises / 8) {
      // Plainly no total. Looking again now and then costs less than watching every row.
      restRows = REST_ROWS;
      rises /= 2;
      falls /= 2;
    } else if (rises + falls >= MEMORY) {
      rises /= 2;
      falls /= 2;
    }
    previous = value;
    lastClock = clock;
  }

  /** Whether the series is a total. It takes more to become one than to stay one. */
  boolean holds(boolean heldSoFar) {
    return heldSoFar
        ? falls <= 2 + rises / RISES_PER_FALL
        : rises >= LEAST_RISES && falls <= rises / (2 * RISES_PER_FALL);
  }

  @Override
  double unit() {
    return unit;
  }

  @Override
  double grain() {
    return 4 * Numbers.resolution(Math.abs(from));
  }

  @Override
  double value(double residual) {
    return from + residual * unit;
  }

  @Override
  boolean keepsTime() {
    return false;
  }

  void sync(StateIo io) throws IOException {
    previous = io.sync(previous);
    lastClock = io.sync(lastClock);
    rises = io.sync(rises);
    falls = io.sync(falls);
    restarts = io.sync(restarts);
    restRows = io.sync(restRows);
    usualGap = io.sync(usualGap);
    usualRise = io.sync(usualRise);
  }
}
