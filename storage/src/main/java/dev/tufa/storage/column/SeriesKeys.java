package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses the columns that tell a stream's series apart. The first is the text column with the most
 * values that repeat, such as a host. Another is added if that makes the rows smaller, as a
 * metric's name does, and a state that comes and goes does not.
 */
final class SeriesKeys {
  private static final int MIN_ROWS_A_SERIES = 8;
  private static final int MAX_CANDIDATES = 4;
  private static final double WORTHWHILE = 0.9;

  private SeriesKeys() {}

  static List<Integer> choose(Schema schema, Batch rows) {
    List<Integer> candidates =
        IntStream.range(0, schema.size())
            .filter(i -> rows.column(i) instanceof TextVector)
            .filter(i -> distinct(rows, i) > 1)
            .filter(i -> distinct(rows, i) <= rows.size() / MIN_ROWS_A_SERIES)
            .boxed()
            .sorted(Comparator.comparingInt(i -> -distinct(rows, i)))
            .limit(MAX_CANDIDATES)
            .toList();
    if (candidates.size() <= 1) {
      return candidates;
    }
    List<Integer> key = candidates.subList(0, 1);
    Arrangement order = new Arrangement(rows, key);
    long bytes = measure(schema, rows, order);
    for (int candidate : candidates.subList(1, candidates.size())) {
      List<Integer> longer = new ArrayList<>(key);
      longer.add(candidate);
      Arrangement finer = new Arrangement(rows, longer);
      long finerBytes =
          finer.seriesCount > order.seriesCount ? measure(schema, rows, finer) : bytes;
      if (finerBytes < bytes * WORTHWHILE) {
        key = longer;
        order = finer;
        bytes = finerBytes;
      }
    }
    return key;
  }

  /**
   * A declared key, perhaps without its last column. Series of a row or two have no neighbours to
   * gain from, and sorting them apart only makes the order of arrival cost more.
   */
  static List<Integer> shorten(Schema schema, Batch rows, List<Integer> key) {
    if (key.size() == 1) {
      return key;
    }
    Arrangement whole = new Arrangement(rows, key);
    List<Integer> shorter = key.subList(0, key.size() - 1);
    boolean isBetter =
        whole.seriesCount > rows.size() / MIN_ROWS_A_SERIES
            && measure(schema, rows, new Arrangement(rows, shorter))
                < measure(schema, rows, whole) * WORTHWHILE;
    return isBetter ? shorter : key;
  }

  private static int distinct(Batch rows, int column) {
    return rows.texts(column).dictionary.size() - 1;
  }

  private static long measure(Schema schema, Batch rows, Arrangement order) {
    ChunkEncoder encoder = new ChunkEncoder();
    long bytes = encoder.measure(DataType.BIGINT, arrivals(rows.size()), order);
    for (int i = 0; i < schema.size(); i++) {
      bytes += encoder.measure(schema.type(i), rows.column(i), order);
    }
    return bytes;
  }

  /** Each row's number, which is stored as one more column to give the order of arrival back. */
  static LongVector arrivals(int size) {
    long[] numbers = new long[size];
    Arrays.setAll(numbers, row -> row);
    return new LongVector(numbers);
  }
}
