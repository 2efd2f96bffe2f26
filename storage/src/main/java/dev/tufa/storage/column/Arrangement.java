package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;

/**
 * The order in which a stripe's rows are stored: series by series, and each series in order of
 * arrival. It is cut into runs, which hold a part of one series, or several short ones.
 */
final class Arrangement {
  static final int MAX_RUN = 1024;

  /** A shorter series shares its run, since each run costs some bytes in every column. */
  private static final int MIN_RUN = 128;

  /** By position, the row's number in order of arrival. */
  final int[] rows;

  /** Each run's first position, and the end of the last. */
  final int[] starts;

  final int seriesCount;

  Arrangement(Batch batch, List<Integer> key) {
    int size = batch.size();
    int[] order = new int[size];
    Arrays.setAll(order, row -> row);
    int[][] codes = key.stream().map(i -> codes(batch.column(i), size)).toArray(int[][]::new);
    for (int i = codes.length - 1; i >= 0; i--) {
      order = sorted(order, codes[i]);
    }
    rows = order;
    IntArrayList cuts = IntArrayList.of(0);
    int series = 0;
    for (int from = 0, to; from < size; from = to, series++) {
      to = from + 1;
      while (to < size && isSameSeries(codes, order[from], order[to])) {
        to++;
      }
      if (from > cuts.topInt() && (to - from >= MIN_RUN || to - cuts.topInt() > MAX_RUN)) {
        cuts.add(from);
      }
      int pieces = to - from >= MIN_RUN ? (to - from + MAX_RUN - 1) / MAX_RUN : 0;
      for (long piece = 1; piece <= pieces; piece++) {
        cuts.add(from + (int) ((to - from) * piece / pieces));
      }
    }
    if (size > cuts.topInt()) {
      cuts.add(size);
    }
    starts = cuts.toIntArray();
    seriesCount = series;
  }

  int runs() {
    return starts.length - 1;
  }

  private static boolean isSameSeries(int[][] codes, int row, int other) {
    for (int[] column : codes) {
      if (column[row] != column[other]) {
        return false;
      }
    }
    return true;
  }

  private static int[] codes(Vector column, int size) {
    int[] codes = new int[size];
    if (column instanceof TextVector text) {
      for (int row = 0; row < size; row++) {
        codes[row] = text.isNull(row) ? 0 : text.codes[row];
      }
    } else {
      Object2IntOpenHashMap<Object> seen = new Object2IntOpenHashMap<>();
      for (int row = 0; row < size; row++) {
        Object value = column.get(row);
        codes[row] = value == null ? 0 : seen.computeIfAbsent(value, key -> seen.size() + 1);
      }
    }
    return codes;
  }

  /** A counting sort, which is stable. */
  private static int[] sorted(int[] order, int[] codes) {
    int[] next = new int[Arrays.stream(codes).max().orElse(0) + 2];
    for (int code : codes) {
      next[code + 1]++;
    }
    for (int code = 1; code < next.length; code++) {
      next[code] += next[code - 1];
    }
    int[] sorted = new int[order.length];
    for (int row : order) {
      sorted[next[codes[row]]++] = row;
    }
    return sorted;
  }
}
