package dev.tufa.storage.column;

import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Leaders;
import dev.tufa.storage.column.ScanRequest.Ranking;
import dev.tufa.storage.column.ScanRequest.Reading;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The rows of a stripe that a scan gives, in stored order. It is lent to the thread that made it.
 */
final class Picks {
  final Stripe stripe;
  final Scratch scratch = Scratch.ofThread();

  /** The runs that have any. */
  int[] runs;

  /** By place in {@link #runs}, the first of its picks; and the end of the last. */
  int[] firsts;

  /** By pick, its row in its run. It is not set where all of a run is picked. */
  int[] rows = {};

  /** By run, whether one pick stands for all its rows. */
  final boolean[] isSummary;

  private final int[] starts;

  private Picks(Stripe stripe, int[] runs) {
    this.stripe = stripe;
    this.runs = runs;
    starts = stripe.runStarts();
    isSummary = new boolean[stripe.runCount()];
    firsts = new int[runs.length + 1];
    for (int i = 0; i < runs.length; i++) {
      firsts[i + 1] = firsts[i] + length(runs[i]);
    }
  }

  static Picks all(Stripe stripe) {
    return new Picks(stripe, stripe.allRuns());
  }

  static Picks of(Candidates candidates, ScanRequest request) {
    Picks picks = new Picks(candidates.stripe, candidates.runs);
    boolean[] isWhole = candidates.passing();
    if (request.summarises()) {
      picks.findSummaries(request.readings(), isWhole);
    }
    Leaders leaders = request.leaders();
    long[][] bounds = candidates.bounds;
    if (candidates.tests.isEmpty() && bounds == null && !request.summarises()) {
      return picks;
    }
    boolean[] marks = picks.scratch.marks(picks.count());
    if (leaders == null || bounds == null) {
      for (int i = 0; i < picks.runs.length; i++) {
        if (!isWhole[picks.runs[i]]) {
          Arrays.fill(marks, picks.firsts[i], picks.firsts[i + 1], true);
        }
      }
    } else {
      Arrays.fill(isWhole, false);
      Arrays.fill(marks, 0, picks.count(), false);
      for (int i = 0; i < bounds.length; i++) {
        picks.markLeaders(leaders.rankings().get(i), bounds[i], marks);
      }
    }
    candidates.tests.forEach(test -> picks.strikeOut(test, marks));
    picks.keep(marks, isWhole);
    return picks;
  }

  int count() {
    return firsts[runs.length];
  }

  /** In the runs whose picks the statistics cannot give. */
  int rowsToDecode() {
    int count = 0;
    for (int at = 0; at < runs.length; at++) {
      count += hasOnlyLast(at) ? 0 : length(runs[at]);
    }
    return count;
  }

  int length(int run) {
    return starts[run + 1] - starts[run];
  }

  private void findSummaries(List<Reading> readings, boolean[] passing) {
    System.arraycopy(passing, 0, isSummary, 0, passing.length);
    for (Reading reading : readings) {
      StoredColumn column = stripe.column(reading.column());
      if (column != null && reading.kind() == Kind.VALUE) {
        RunIndex index = column.index();
        for (int run : runs) {
          isSummary[run] &=
              index.nulls[run] == length(run) || (column.holdsNumbers() && index.isConstant(run));
        }
      }
    }
  }

  private void markLeaders(Ranking ranking, long[] bounds, boolean[] marks) {
    StoredColumn column = stripe.column(ranking.column());
    if (column == null) {
      Arrays.fill(marks, 0, count(), true);
      return;
    }
    RunIndex index = column.index();
    RunReader reader = scratch.reader;
    long base = LeaderSearch.base(stripe, column);
    long flip = ranking.highest() ? -1 : 0;
    long[] extremes = ranking.highest() ? index.maxima : index.minima;
    reader.begin();
    for (int at = 0; at < runs.length; at++) {
      int run = runs[at];
      long bound = bounds[run];
      if (bound == Long.MAX_VALUE) {
        Arrays.fill(marks, firsts[at], firsts[at + 1], true);
      } else if (index.nulls[run] > 0 || ((extremes[run] + base) ^ flip) <= bound) {
        int count = reader.read(column, index, starts, runs, at);
        long[] values = reader.ordinals(count);
        for (int i = 0, first = firsts[at]; i < count; i++) {
          if (((values[i] + base) ^ flip) <= bound || (reader.hasNulls && reader.nulls[i] != 0)) {
            marks[first + i] = true;
          }
        }
      }
    }
  }

  private void strikeOut(RunTest test, boolean[] marks) {
    RunIndex index = test.column().index();
    scratch.reader.begin();
    for (int at = 0; at < runs.length; at++) {
      if (!test.passesAll(index, runs[at])) {
        int count = scratch.reader.read(test.column(), index, starts, runs, at);
        test.strikeOut(scratch.reader, count, marks, firsts[at]);
      }
    }
  }

  private void keep(boolean[] marks, boolean[] isWhole) {
    IntArrayList keptRuns = new IntArrayList();
    IntArrayList keptFirsts = IntArrayList.of(0);
    int[] picked = scratch.picks(count());
    int count = 0;
    for (int at = 0; at < runs.length; at++) {
      if (isWhole[runs[at]]) {
        count += isSummary[runs[at]] ? 1 : length(runs[at]);
      } else {
        for (int first = firsts[at], i = first, end = firsts[at + 1]; i < end; i++) {
          if (marks[i]) {
            picked[count++] = i - first;
          }
        }
      }
      if (count > keptFirsts.topInt()) {
        keptRuns.add(runs[at]);
        keptFirsts.add(count);
      }
    }
    runs = keptRuns.toIntArray();
    firsts = keptFirsts.toIntArray();
    rows = picked;
  }

  /** Whether every row of {@code runs[at]} is picked, so that {@link #rows} is of no use. */
  boolean hasAll(int at) {
    return firsts[at + 1] - firsts[at] == length(runs[at]);
  }

  boolean hasOnlyLast(int at) {
    return firsts[at + 1] - firsts[at] == 1
        && (hasAll(at) || rows[firsts[at]] == length(runs[at]) - 1);
  }
}
