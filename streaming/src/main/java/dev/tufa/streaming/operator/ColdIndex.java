package dev.tufa.streaming.operator;

import dev.tufa.streaming.memory.MappedFile;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * Finds the records of {@link ColdKeys} by hash: a table on disk with linear probing. A cell has
 * the hash's first 28 bits, and then the record's position in longs, plus one.
 */
final class ColdIndex implements AutoCloseable {
  static final long ABSENT = -1;

  private static final long PLACE_MASK = (1L << 36) - 1;

  private final Supplier<MappedFile> files;
  private MappedFile cells;
  private long capacity;
  private long size;

  ColdIndex(Supplier<MappedFile> files) {
    this.files = files;
    cells = files.get();
  }

  long size() {
    return size;
  }

  /** Homes ascend with the hashes, so the table is copied from end to end when it grows. */
  private long homeOf(long cell) {
    return (cell & ~PLACE_MASK) >>> (Long.numberOfLeadingZeros(capacity) + 1);
  }

  private long after(long at) {
    return (at + 1) & (capacity - 1);
  }

  private long cell(long at) {
    return cells.getLong(at * Long.BYTES);
  }

  void add(long hash, long position) {
    if (size >= capacity / 3 * 2) {
      grow();
    }
    enter((hash & ~PLACE_MASK) | (position / Long.BYTES + 1));
    size++;
  }

  private void enter(long cell) {
    long at = homeOf(cell);
    while (cell(at) != 0) {
      at = after(at);
    }
    cells.putLong(at * Long.BYTES, cell);
  }

  private void grow() {
    long oldCapacity = capacity;
    long newCapacity = Math.max(2 * capacity, MappedFile.PIECE_BYTES / Long.BYTES);
    MappedFile spare = files.get();
    try {
      spare.growTo(newCapacity * Long.BYTES);
      MappedFile old = cells;
      cells = spare;
      spare = old;
      capacity = newCapacity;
      for (long at = 0; at < oldCapacity; at++) {
        long cell = old.getLong(at * Long.BYTES);
        if (cell != 0) {
          enter(cell);
        }
      }
    } finally {
      spare.close();
    }
  }

  /** Removes and returns the position that {@code isSought} picks, or returns {@link #ABSENT}. */
  long remove(long hash, LongPredicate isSought) {
    for (long at = homeOf(hash); size > 0 && cell(at) != 0; at = after(at)) {
      long position = ((cell(at) & PLACE_MASK) - 1) * Long.BYTES;
      if (((cell(at) ^ hash) & ~PLACE_MASK) == 0 && isSought.test(position)) {
        closeGap(at);
        size--;
        return position;
      }
    }
    return ABSENT;
  }

  /** Moves back the cells that a search would no longer reach (Knuth, 6.4, algorithm R). */
  private void closeGap(long first) {
    long gap = first;
    for (long at = after(gap); cell(at) != 0; at = after(at)) {
      if (((at - homeOf(cell(at))) & (capacity - 1)) >= ((at - gap) & (capacity - 1))) {
        cells.putLong(gap * Long.BYTES, cell(at));
        gap = at;
      }
    }
    cells.putLong(gap * Long.BYTES, 0);
  }

  @Override
  public void close() {
    cells.close();
  }
}
