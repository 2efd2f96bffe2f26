package dev.tufa.streaming.batch;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Deals the numbers of rows into hands, so that equal keys meet in one. Not thread-safe. */
public final class KeyDealer {
  private final int round;
  private final IntArrayList[] hands;
  private long[] hashes = {};

  /** Rows that one {@code round} put together are dealt apart by the next. */
  public KeyDealer(int count, int round) {
    this.round = round;
    hands = Stream.generate(IntArrayList::new).limit(count).toArray(IntArrayList[]::new);
  }

  /** The hands are lent. */
  public IntArrayList[] deal(Batch rows, List<Integer> keys) {
    hashes = LongArrays.grow(hashes, rows.size(), 0);
    Arrays.fill(hashes, 0, rows.size(), round + 1L);
    for (int key : keys) {
      Vector column = rows.column(key);
      for (int row = 0; row < rows.size(); row++) {
        hashes[row] = HashCommon.murmurHash3(hashes[row] * 0x9E3779B97F4A7C15L + hash(column, row));
      }
    }
    Arrays.stream(hands).forEach(IntArrayList::clear);
    for (int row = 0; row < rows.size(); row++) {
      hands[(int) (((hashes[row] >>> 32) * hands.length) >>> 32)].add(row);
    }
    return hands;
  }

  private static long hash(Vector column, int row) {
    if (column.isNull(row)) {
      return 0;
    } else if (column instanceof LongVector longs) {
      return longs.values[row];
    } else if (column instanceof TextVector text) {
      return text.text(row).hashCode();
    } else if (column instanceof DoubleVector doubles) {
      return Double.doubleToLongBits(doubles.values[row] + 0.0);
    }
    return Identity.of(requireNonNull(column.get(row))).hashCode();
  }
}
