package dev.tufa.adapter.plan;

import dev.tufa.storage.column.StripeScan;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Takes a stripe through windows as it is stored, which spares sorting its rows by arrival and then
 * by key again. Only the results are put in order of arrival. Not thread-safe.
 */
final class SeriesBySeries {
  private static final int DIGIT_BITS = 9;

  private final ColumnSubset columns;
  private final StripeScan.Room room = new StripeScan.Room();
  private final BatchBuilder results;

  /** By result, its cause's place in the stripe in the high half, and its own number in the low. */
  private final LongArrayList order = new LongArrayList();

  SeriesBySeries(ColumnSubset columns, Schema output) {
    this.columns = columns;
    results = new BatchBuilder(output);
  }

  /** The result's causes are places in the stripe, and it never changes. */
  Batch run(StripeScan stripe, UnaryOperator<Batch> pipeline) {
    order.clear();
    stripe.readAsStored(
        room,
        (rows, offsets) -> {
          Batch made = pipeline.apply(columns.widen(rows));
          long[] byCause = made.size() == 0 ? LongArrays.EMPTY_ARRAY : offsets.get();
          for (int row = 0; row < made.size(); row++) {
            order.add((byCause[made.cause(row)] - stripe.firstOffset()) << 32 | order.size());
          }
          results.addRows(made, 0, made.size());
        });
    int count = order.size();
    long[] sorted = byHighHalf(order.elements(), count);
    int[] rows = new int[count];
    int[] causes = new int[count];
    Arrays.setAll(rows, i -> (int) sorted[i]);
    Arrays.setAll(causes, i -> (int) (sorted[i] >>> 32));
    return new Batch(
        new RowSelector().select(results.build(), rows, count).columns(), count, causes);
  }

  /** A stable radix sort of just the digits in use, which are mostly two. */
  private static long[] byHighHalf(long[] values, int count) {
    long used = Arrays.stream(values, 0, count).reduce(0, (a, b) -> a | b);
    long[] from = values;
    long[] to = new long[count];
    int mask = (1 << DIGIT_BITS) - 1;
    for (int shift = Integer.SIZE; shift < Long.SIZE && used >>> shift != 0; shift += DIGIT_BITS) {
      int[] next = new int[mask + 2];
      for (int i = 0; i < count; i++) {
        next[((int) (from[i] >>> shift) & mask) + 1]++;
      }
      for (int digit = 1; digit <= mask; digit++) {
        next[digit] += next[digit - 1];
      }
      for (int i = 0; i < count; i++) {
        to[next[(int) (from[i] >>> shift) & mask]++] = from[i];
      }
      long[] spare = from;
      from = to;
      to = spare;
    }
    return from;
  }
}
