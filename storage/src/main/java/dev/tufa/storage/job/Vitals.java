package dev.tufa.storage.job;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Vector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The signs that a job which runs is blind: most of its recent rows are late or fail, or a column
 * has never had a value. They change no output. Thread-safe.
 */
final class Vitals {
  static final String FACT = "vitals";

  /** A step's rows push out as many older ones, of which each kind loses its share. */
  private static final int RECENT_ROWS = 100;

  /** Fewer rows show nothing. */
  private static final int LEAST_ROWS = 3;

  private final BitSet unseen = new BitSet();
  private double rows;
  private double late;
  private double failed;

  /** Goes on from what {@link #saveTo} left among a snapshot's facts, if anything. */
  Vitals(int columnCount, Map<String, String> facts) {
    String saved = facts.get(FACT);
    if (saved == null) {
      unseen.set(0, columnCount);
      return;
    }
    double[] numbers = Stream.of(saved.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
    rows = numbers[0];
    late = numbers[1];
    failed = numbers[2];
    for (int i = 3; i < numbers.length; i++) {
      unseen.set((int) numbers[i]);
    }
  }

  synchronized void saveTo(Map<String, String> facts) {
    facts.put(
        FACT,
        Stream.concat(Stream.of(rows, late, failed), unseen.stream().boxed())
            .map(Object::toString)
            .collect(Collectors.joining(" ")));
  }

  /** Notes a step, which pushed these rows or, without them, was a tick. */
  synchronized void note(@Nullable Batch pushed, long lateRows, long failedRows) {
    int size = pushed == null ? 0 : pushed.size();
    double kept = rows == 0 || size == 0 ? 1 : Math.min(1, Math.max(0, RECENT_ROWS - size) / rows);
    rows = rows * kept + size;
    late = Math.min(rows, late * kept + (double) lateRows);
    failed = Math.min(rows, failed * kept + (double) failedRows);
    for (int i = unseen.nextSetBit(0); pushed != null && i >= 0; i = unseen.nextSetBit(i + 1)) {
      if (hasValue(pushed.column(i), size)) {
        unseen.clear(i);
      }
    }
  }

  private static boolean hasValue(Vector column, int size) {
    boolean[] nulls = column.nulls;
    // Comparing the flags with themselves, one row on, goes many rows at a time.
    return size > 0
        && (nulls == null || !nulls[0] || !Arrays.equals(nulls, 0, size - 1, nulls, 1, size));
  }

  synchronized boolean areMostLate() {
    return areMost(late);
  }

  synchronized boolean doMostFail() {
    return areMost(failed);
  }

  private boolean areMost(double some) {
    return some >= LEAST_ROWS && some > rows / 2;
  }

  /** The columns that have been NULL in every row. */
  synchronized List<Integer> emptyColumns() {
    return rows < LEAST_ROWS ? List.of() : unseen.stream().boxed().toList();
  }
}
