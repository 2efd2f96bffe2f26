package dev.tufa.server.chart;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** The longest stretches in which a series has no value, though by its recent pace it should. */
final class Gaps {
  /** How many usual steps make a gap, with no rows in it, or with rows that have no value. */
  private static final double SILENT_STEPS = 5;

  private static final double EMPTY_STEPS = 1.5;

  private record Gap(Point before, Point after) {
    long length() {
      return after.time() - before.time();
    }

    Point middle() {
      double none = Double.NaN;
      return new Point(before.time() + length() / 2, none, none, none, none, none, null);
    }
  }

  private final int most;
  private final PriorityQueue<Gap> longest =
      new PriorityQueue<>(Comparator.comparingLong(Gap::length));
  private double usualStep;
  private boolean skipped;

  Gaps(int most) {
    this.most = most;
  }

  void skip() {
    skipped = true;
  }

  void step(Point before, Point after) {
    long step = after.time() - before.time();
    if (step <= 0) {
      return;
    }
    if (usualStep == 0) {
      usualStep = (double) step;
    }
    if (step > usualStep * (skipped ? EMPTY_STEPS : SILENT_STEPS)) {
      longest.add(new Gap(before, after));
      if (longest.size() > most) {
        longest.remove();
      }
    }
    // One outage hardly moves it, and a lasting change of pace is learnt in a few rows.
    usualStep += (Math.min((double) step, usualStep * SILENT_STEPS) - usualStep) / 4;
    skipped = false;
  }

  /** Each gap's two ends, and between them a point with no value. */
  Stream<Point> points() {
    return longest.stream().flatMap(gap -> Stream.of(gap.before, gap.middle(), gap.after));
  }
}
