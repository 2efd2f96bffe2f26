package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;

import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chains the rows that have the same key, in their order. A key of several columns is looked up one
 * column at a time: the first rows of its parts, in pairs, are keys themselves. With no columns,
 * all rows have one key. Not thread-safe.
 */
final class JoinIndex implements HeldIndex {
  /** By row, the next with its key. */
  private final int[] following;

  private final boolean isUnique;

  /** Null unless each key's rows are in the order of a band. */
  final @Nullable BandIndex sorted;

  private final List<ColumnIndex> columns = new ArrayList<>();
  private final List<LongIndex> pairs = new ArrayList<>();
  private final int size;
  private int[] parts = {};
  private long[] paired = {};

  /** With a band, whose column is {@code order}, the rows are chained in that order instead. */
  JoinIndex(
      List<Vector> key,
      List<JoinKey> rules,
      int size,
      @Nullable JoinBand band,
      @Nullable Vector order) {
    this.size = size;
    int[] firsts = new int[size];
    for (int i = 0; i < key.size(); i++) {
      columns.add(
          new ColumnIndex(key.get(i), size, rules.get(i).asInGroups(), target(i, firsts, size)));
      if (i > 0) {
        pairs.add(new LongIndex(pair(firsts, size), size, firsts));
      }
    }
    parts = IntArrays.EMPTY_ARRAY;
    paired = LongArrays.EMPTY_ARRAY;
    if (band != null && order != null) {
      sorted = new BandIndex(band, order, firsts);
      following = band.isAsOf() ? IntArrays.EMPTY_ARRAY : sorted.chain();
      isUnique = band.isAsOf();
      return;
    }
    sorted = null;
    following = new int[size];
    Arrays.fill(following, NONE);
    boolean unique = true;
    for (int row = size - 1; row >= 0; row--) {
      int first = firsts[row];
      if (first != NONE && first != row) {
        following[row] = following[first];
        following[first] = row;
        unique = false;
      }
    }
    isUnique = unique;
  }

  private int[] target(int column, int[] firsts, int size) {
    parts = IntArrays.grow(parts, column == 0 ? 0 : size, 0);
    return column == 0 ? firsts : parts;
  }

  /** A pair with NONE in it is negative, and so is never found. */
  private long[] pair(int[] firsts, int size) {
    paired = LongArrays.grow(paired, size, 0);
    for (int row = 0; row < size; row++) {
      paired[row] = (long) firsts[row] << 32 | parts[row];
      firsts[row] = paired[row] < 0 ? NONE : row;
    }
    return paired;
  }

  @Override
  public int following(int row) {
    return following[row];
  }

  @Override
  public boolean isUnique() {
    return isUnique;
  }

  @Override
  public void find(List<Vector> key, int size, int[] firsts) {
    if (key.isEmpty()) {
      Arrays.fill(firsts, 0, size, this.size == 0 ? NONE : 0);
    }
    for (int i = 0; i < key.size(); i++) {
      columns.get(i).find(key.get(i), size, target(i, firsts, size));
      if (i > 0) {
        pairs.get(i - 1).find(pair(firsts, size), size, firsts);
      }
    }
  }

  @Override
  public long memoryBytes() {
    return 4L * following.length
        + (sorted == null ? 0 : sorted.memoryBytes())
        + columns.stream().mapToLong(ColumnIndex::memoryBytes).sum()
        + pairs.stream().mapToLong(LongIndex::memoryBytes).sum();
  }
}
