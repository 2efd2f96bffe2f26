package dev.tufa.storage.log;

import dev.tufa.streaming.memory.MappedFile;
import dev.tufa.streaming.memory.SpillFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A table from hashes of 64 or 128 bits to longs, with linear probing. It is on the heap while it
 * is small, and then in a temporary file. A hash's first half is never 0. Not thread-safe.
 */
final class HashCells implements AutoCloseable {
  static final long ABSENT = Long.MIN_VALUE;

  private static final int LEAST_CELLS = 64;
  private static final int ROWS_AHEAD = 128;
  private static final int MOST_HEAP_LONGS = 1 << 17;

  private final @Nullable Path folder;
  private final boolean isWide;
  private final int cellLongs;
  private Longs longs;
  private long capacity = LEAST_CELLS;
  private long size;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from leaving the reads out.
  private long readAhead;

  HashCells(@Nullable Path folder, boolean isWide) {
    this.folder = folder;
    this.isWide = isWide;
    cellLongs = isWide ? 3 : 2;
    longs = allocate(capacity);
  }

  long size() {
    return size;
  }

  /**
   * Called for each row before its look-up. Now and then it reads the cells of the next rows, whose
   * cache misses then overlap, where one look-up after another would wait for each.
   */
  void expect(long[] hashes, int row, int end) {
    if (row % ROWS_AHEAD == 0 && longs.file != null) {
      long sum = 0;
      for (int next = row; next < Math.min(end, row + ROWS_AHEAD); next++) {
        sum += longs.get(homeOf(hashes[next]) * cellLongs);
      }
      readAhead = sum;
    }
  }

  long get(long hash, long secondHalf) {
    long at = find(hash, secondHalf);
    return longs.get(at) == 0 ? ABSENT : longs.get(at + 1);
  }

  /** Keeps the greater of this value and the one that is there, and returns the latter. */
  long raise(long hash, long secondHalf, long value) {
    long at = find(hash, secondHalf);
    if (longs.get(at) != 0) {
      long old = longs.get(at + 1);
      longs.set(at + 1, Math.max(old, value));
      return old;
    }
    if (size >= capacity / 2) {
      grow();
      at = find(hash, secondHalf);
    }
    fill(at, hash, secondHalf, value);
    size++;
    return ABSENT;
  }

  /** Homes ascend with the hashes, so the table is copied from end to end when it grows. */
  private long homeOf(long hash) {
    return hash >>> (Long.numberOfLeadingZeros(capacity) + 1);
  }

  private long find(long hash, long secondHalf) {
    for (long cell = homeOf(hash); ; cell++) {
      long at = (cell & (capacity - 1)) * cellLongs;
      long found = longs.get(at);
      if (found == 0 || (found == hash && (!isWide || longs.get(at + 2) == secondHalf))) {
        return at;
      }
    }
  }

  private void fill(long at, long hash, long secondHalf, long value) {
    longs.set(at, hash);
    longs.set(at + 1, value);
    if (isWide) {
      longs.set(at + 2, secondHalf);
    }
  }

  private void grow() {
    long oldLength = capacity * cellLongs;
    try (Longs old = resize(2 * capacity)) {
      for (long at = 0; at < oldLength; at += cellLongs) {
        long hash = old.get(at);
        if (hash != 0) {
          long secondHalf = isWide ? old.get(at + 2) : 0;
          fill(find(hash, secondHalf), hash, secondHalf, old.get(at + 1));
        }
      }
    }
  }

  private Longs resize(long cells) {
    Longs old = longs;
    longs = allocate(cells);
    capacity = cells;
    return old;
  }

  /** Empties it, and gives its file back. It can be used again. */
  @Override
  public void close() {
    resize(LEAST_CELLS).close();
    size = 0;
  }

  private Longs allocate(long cells) {
    long length = cells * cellLongs;
    if (length <= MOST_HEAP_LONGS) {
      return new Longs(new long[(int) length], null);
    }
    MappedFile file = new MappedFile(SpillFile.forKeys(folder));
    try {
      file.growTo(length * Long.BYTES);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
    return new Longs(new long[0], file);
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Longs(long[] onHeap, @Nullable MappedFile file) implements AutoCloseable {
    long get(long at) {
      return file == null ? onHeap[(int) at] : file.getLong(at * Long.BYTES);
    }

    void set(long at, long value) {
      if (file == null) {
        onHeap[(int) at] = value;
      } else {
        file.putLong(at * Long.BYTES, value);
      }
    }

    @Override
    public void close() {
      if (file != null) {
        file.close();
      }
    }
  }
}
