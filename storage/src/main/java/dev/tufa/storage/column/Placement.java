package dev.tufa.storage.column;

import java.util.Arrays;

/** Where each of some {@link Picks} goes. */
final class Placement {
  final Picks picks;

  /** By pick, its place. Of a run with a stride, only the first is set. */
  final int[] targets;

  /** By place in the picks' runs: the distance between its targets if that is fixed, or else 0. */
  final int[] strides;

  private Placement(Picks picks) {
    this.picks = picks;
    targets = picks.scratch.targets(picks.count());
    strides = new int[picks.runs.length];
  }

  static Placement asStored(Picks picks) {
    Placement placement = new Placement(picks);
    Arrays.fill(placement.strides, 1);
    for (int at = 0; at < picks.runs.length; at++) {
      placement.targets[picks.firsts[at]] = picks.firsts[at];
    }
    return placement;
  }

  static Placement byArrival(Picks picks) {
    Placement placement = new Placement(picks);
    boolean isAll = picks.count() == picks.stripe.rowCount();
    placement.followArrivals(isAll);
    if (!isAll) {
      placement.closeGaps(picks.count(), picks.stripe.rowCount());
    }
    return placement;
  }

  /** The picks' numbers of arrival, in their order. */
  static int[] arrivalsOf(Picks picks) {
    Placement placement = new Placement(picks);
    placement.followArrivals(false);
    int[] numbers = Arrays.copyOf(placement.targets, picks.count());
    Arrays.sort(numbers);
    return numbers;
  }

  private void followArrivals(boolean mayStride) {
    Stripe stripe = picks.stripe;
    RunIndex index = stripe.arrivals.index();
    RunReader reader = picks.scratch.reader;
    int[] starts = stripe.runStarts();
    reader.begin();
    for (int at = 0; at < strides.length; at++) {
      int run = picks.runs[at];
      int first = picks.firsts[at];
      if (picks.isSummary[run] || picks.hasOnlyLast(at)) {
        targets[first] = (int) (picks.isSummary[run] ? index.minima : index.lasts)[run];
        continue;
      }
      if (mayStride) {
        strides[at] = reader.stepOf(stripe.arrivals, index, picks.runs, at);
      }
      if (strides[at] > 0) {
        targets[first] = (int) index.minima[run];
        continue;
      }
      reader.read(stripe.arrivals, index, starts, picks.runs, at);
      boolean hasAll = picks.hasAll(at);
      for (int pick = first; pick < picks.firsts[at + 1]; pick++) {
        targets[pick] = (int) reader.numbers[hasAll ? pick - first : picks.rows[pick]];
      }
    }
  }

  /** Turns numbers of arrival into their ranks among themselves. */
  private void closeGaps(int count, int rows) {
    int sorted = 1;
    while (sorted < count && targets[sorted - 1] < targets[sorted]) {
      sorted++;
    }
    if (sorted >= count) {
      for (int pick = 0; pick < count; pick++) {
        targets[pick] = pick;
      }
      return;
    }
    int words = (rows + 63) >>> 6;
    long[] present = picks.scratch.longs(words);
    int[] before = picks.scratch.codes(words);
    Arrays.fill(present, 0, words, 0);
    for (int pick = 0; pick < count; pick++) {
      present[targets[pick] >>> 6] |= 1L << targets[pick];
    }
    for (int word = 0, total = 0; word < words; total += Long.bitCount(present[word++])) {
      before[word] = total;
    }
    for (int pick = 0; pick < count; pick++) {
      int row = targets[pick];
      targets[pick] = before[row >>> 6] + Long.bitCount(present[row >>> 6] & ((1L << row) - 1));
    }
  }

  /** The place of the i-th pick of {@code runs[at]}. */
  int target(int at, int i) {
    return strides[at] > 0
        ? targets[picks.firsts[at]] + i * strides[at]
        : targets[picks.firsts[at] + i];
  }
}
