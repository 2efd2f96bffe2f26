package dev.tufa.formats.file;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.Set;

/** Holds a file's rows, as long as they fit, to put them oldest first. Not thread-safe. */
final class TimeOrder {
  private static final int BYTES_PER_VALUE = 8;

  private final Schema schema;
  private final int timeColumn;
  private final long budgetBytes;
  private final ArrayDeque<Batch> held = new ArrayDeque<>();
  private final Set<Dictionary> dictionaries = Collections.newSetFromMap(new IdentityHashMap<>());
  private long count;
  private long lastTime = Long.MIN_VALUE;
  private boolean rises;
  private boolean falls;
  private boolean full;

  /** With a time column of -1 the rows keep their order. */
  TimeOrder(Schema schema, int timeColumn, long budgetBytes) {
    this.schema = schema;
    this.timeColumn = timeColumn;
    this.budgetBytes = budgetBytes;
  }

  /**
   * Takes the next rows.
   *
   * @throws TufaException if they are out of order and too many to hold
   */
  void add(Batch rows) {
    if (timeColumn >= 0) {
      follow(rows.longs(timeColumn), rows.size());
    }
    held.add(rows);
    count += rows.size();
    full = full || count > Integer.MAX_VALUE / 2 || bytesWith(rows) > budgetBytes;
    if (full && falls) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The file is not in time order, and is too large to sort in memory. Sort or split it, give"
              + " Java more memory with -Xmx, or add the option keep_order = true.");
    }
  }

  private void follow(LongVector times, int size) {
    for (int row = 0; row < size; row++) {
      if (!times.isNull(row)) {
        long time = times.values[row];
        rises |= time > lastTime && lastTime != Long.MIN_VALUE;
        falls |= time < lastTime;
        lastTime = time;
      }
    }
  }

  private long bytesWith(Batch rows) {
    for (int i = 0; i < rows.width(); i++) {
      if (rows.column(i) instanceof TextVector text) {
        dictionaries.add(text.dictionary);
      }
    }
    return count * (schema.size() + 1) * BYTES_PER_VALUE
        + dictionaries.stream().mapToLong(Dictionary::memoryBytes).sum();
  }

  /** Whether no more rows should be held. */
  boolean isFull() {
    return full;
  }

  /** Whether the rows so far could be the start of a file that runs newest first. */
  boolean neverRises() {
    return !rises;
  }

  /** The rows that are held, as they came. The caller takes them from this queue. */
  Queue<Batch> held() {
    return held;
  }

  /** Reverses rows that run newest first, ties included, and sorts those in any other disorder. */
  void sort() {
    if (!falls) {
      return;
    }
    BatchBuilder builder = new BatchBuilder(schema);
    for (Batch rows = held.poll(); rows != null; rows = held.poll()) {
      builder.addRows(rows, 0, rows.size());
    }
    Batch all = builder.build();
    int[] order = new int[all.size()];
    Arrays.setAll(order, i -> rises ? i : order.length - 1 - i);
    if (rises) {
      long[] times = all.longs(timeColumn).values;
      IntArrays.mergeSort(order, (first, second) -> Long.compare(times[first], times[second]));
    }
    for (int from = 0; from < order.length; from += Batch.PREFERRED_ROWS) {
      int[] rows =
          Arrays.copyOfRange(order, from, Math.min(order.length, from + Batch.PREFERRED_ROWS));
      Vector[] columns = new Vector[all.width()];
      for (int i = 0; i < columns.length; i++) {
        columns[i] = all.column(i).blank();
        columns[i].gather(all.column(i), rows, rows.length);
      }
      held.add(new Batch(columns, rows.length));
    }
  }
}
