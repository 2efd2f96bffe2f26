package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Sortable;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sorts rows of one batch, stably. Values become longs of the same order, which are sorted by radix
 * one key at a time: each key only among the rows that tie on the keys before it.
 */
final class RowSort {
  /** With fewer rows, comparing them is faster. */
  private static final int MIN_RADIX_ROWS = 48;

  /** More rows than this would keep one radix sort from looking for a cancellation too long. */
  private static final int MAX_RADIX_ROWS = 1 << 21;

  private final List<SortKey> keys;
  private final Batch batch;
  private final RowOrder order;
  private final Runnable cancellation;
  private int steps;

  /** By key, if it is text: each code's rank. */
  private final int[][] ranks;

  /** {@code cancellation} is run now and then, and may end the sort by throwing. */
  RowSort(List<SortKey> keys, Batch batch, Runnable cancellation) {
    this.cancellation = cancellation;
    this.keys = keys;
    this.batch = batch;
    order = new RowOrder(keys, batch);
    ranks = new int[keys.size()][];
  }

  /** A long that never falls as rows follow in a key's order. NULL shares an extreme. */
  static long coarsely(SortKey key, Vector numbers, int row) {
    if (numbers.isNull(row)) {
      return key.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    long value =
        numbers instanceof DoubleVector doubles
            ? Sortable.encode(doubles.values[row] + 0.0)
            : ((LongVector) numbers).values[row];
    return key.descending() ? ~value : value;
  }

  /** The row numbers must ascend. */
  void sort(int[] rows) {
    sort(rows, 0, rows.length, 0);
  }

  private void sort(int[] rows, int from, int to, int level) {
    if (level == keys.size() || to - from < 2) {
      return;
    }
    SortKey key = keys.get(level);
    Vector column = batch.column(key.column());
    if (to - from < MIN_RADIX_ROWS || column instanceof ObjectVector) {
      IntArrays.mergeSort(rows, from, to, watched(order));
    } else if (column.nulls == null) {
      sortValues(rows, from, to, level);
    } else {
      int[] nulls = Arrays.stream(rows, from, to).filter(column::isNull).toArray();
      int[] others = Arrays.stream(rows, from, to).filter(row -> !column.isNull(row)).toArray();
      sort(nulls, 0, nulls.length, level + 1);
      sortValues(others, 0, others.length, level);
      int[] first = key.nullsFirst() ? nulls : others;
      System.arraycopy(first, 0, rows, from, first.length);
      System.arraycopy(
          key.nullsFirst() ? others : nulls,
          0,
          rows,
          from + first.length,
          to - from - first.length);
    }
  }

  private void sortValues(int[] rows, int from, int to, int level) {
    long[] values = valuesOf(rows, from, to, level);
    int rising = 0;
    for (int i = 1; i < values.length; i++) {
      rising += values[i] >= values[i - 1] ? 1 : 0;
    }
    if (rising == 0) {
      IntArrays.reverse(rows, from, to);
      return;
    }
    if (rising < values.length - 1) {
      long[] numbers = Arrays.stream(rows, from, to).asLongStream().toArray();
      sortPairs(values, numbers, 0, values.length);
      for (int i = 0; i < numbers.length; i++) {
        rows[from + i] = (int) numbers[i];
      }
    }
    for (int start = 0, end = 1; end <= values.length; end++) {
      if (end == values.length || values[end] != values[start]) {
        sort(rows, from + start, from + end, level + 1);
        start = end;
      }
    }
  }

  /** A long range is first cut around one of its pairs, as quicksort does. No two are equal. */
  private void sortPairs(long[] values, long[] numbers, int from, int to) {
    cancellation.run();
    if (to - from <= MAX_RADIX_ROWS) {
      LongArrays.radixSort(values, numbers, from, to);
      return;
    }
    int pivot = from + Math.floorMod(HashCommon.mix(++steps), to - from);
    long value = values[pivot];
    long number = numbers[pivot];
    int cut = from;
    for (int i = from; i < to; i++) {
      if (values[i] < value || (values[i] == value && numbers[i] < number)) {
        LongArrays.swap(values, i, cut);
        LongArrays.swap(numbers, i, cut++);
      }
    }
    sortPairs(values, numbers, from, cut);
    sortPairs(values, numbers, cut, to);
  }

  private IntComparator watched(IntComparator comparator) {
    return (a, b) -> {
      if (++steps % (1 << 14) == 0) {
        cancellation.run();
      }
      return comparator.compare(a, b);
    };
  }

  private long[] valuesOf(int[] rows, int from, int to, int level) {
    SortKey key = keys.get(level);
    Vector column = batch.column(key.column());
    long[] values = new long[to - from];
    if (column instanceof TextVector text) {
      int[] rankOf = ranksOf(text, level);
      Arrays.setAll(values, i -> rankOf[text.codes[rows[from + i]]] ^ (key.descending() ? -1 : 0));
    } else {
      Arrays.setAll(values, i -> coarsely(key, column, rows[from + i]));
    }
    return values;
  }

  private int[] ranksOf(TextVector text, int level) {
    if (ranks[level] == null) {
      String[] strings = text.dictionary.strings();
      int[] codes = IntStream.range(1, text.dictionary.size()).toArray();
      IntArrays.quickSort(codes, watched((a, b) -> Values.compare(strings[a], strings[b])));
      ranks[level] = new int[codes.length + 1];
      for (int rank = 0; rank < codes.length; rank++) {
        ranks[level][codes[rank]] = rank;
      }
    }
    return ranks[level];
  }
}
