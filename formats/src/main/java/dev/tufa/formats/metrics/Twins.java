package dev.tufa.formats.metrics;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.BitSet;
import java.util.Objects;

/**
 * Finds readings that only nanoseconds tell from an earlier one. Cut to milliseconds, they would be
 * left out as repeats.
 */
final class Twins {
  private Twins() {}

  /** It goes by a hash of 64 bits, since to take a row for a twin does no harm. */
  static BitSet find(Batch rows, int[] nanos) {
    BitSet twins = new BitSet();
    long[] hashes = new long[rows.size()];
    for (Vector column : rows.columns()) {
      for (int row = 0; row < hashes.length; row++) {
        long mixed = HashCommon.murmurHash3(hashes[row] + 1);
        hashes[row] = column.isNull(row) ? ~mixed : HashCommon.mix(mixed ^ bits(column, row));
      }
    }
    Long2IntOpenHashMap firsts = new Long2IntOpenHashMap(hashes.length);
    firsts.defaultReturnValue(-1);
    for (int row = 0; row < hashes.length; row++) {
      int first = firsts.putIfAbsent(hashes[row], row);
      if (first >= 0 && nanos[first] != nanos[row]) {
        twins.set(row);
      }
    }
    return twins;
  }

  private static long bits(Vector column, int row) {
    if (column instanceof LongVector longs) {
      return longs.values[row];
    } else if (column instanceof DoubleVector doubles) {
      return Double.doubleToLongBits(doubles.values[row] + 0.0);
    }
    return column instanceof TextVector text ? text.codes[row] : Objects.hashCode(column.get(row));
  }
}
