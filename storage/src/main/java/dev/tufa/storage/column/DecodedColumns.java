package dev.tufa.storage.column;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.memory.MemoryBudget;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whole columns of stripes, in order of arrival, that are read again and again. A column is kept
 * only if it comes back before the cache's size in others has been decoded, so a long scan pushes
 * nothing out. The garbage collector may empty it. Thread-safe.
 */
final class DecodedColumns {
  static final DecodedColumns SHARED = new DecodedColumns(MemoryBudget.CACHE.bytes());

  private final long capacity;
  private final Map<StoredColumn, Kept> kept = new LinkedHashMap<>(16, 0.75f, true);
  private long keptBytes;
  private long missedBytes;

  /** A vector for the rows between each two cuts. */
  private record Kept(int[] cuts, SoftReference<Vector[]> pieces, long bytes) {}

  DecodedColumns(long capacity) {
    this.capacity = capacity;
  }

  synchronized Vector @Nullable [] find(StoredColumn column, int[] cuts) {
    Kept entry = kept.get(column);
    return entry == null || !Arrays.equals(entry.cuts, cuts) ? null : entry.pieces.get();
  }

  /** Notes that a column of so many rows was not found, and says whether it is worth keeping. */
  synchronized boolean recurs(StoredColumn column, int rows) {
    long before = column.lastMissed;
    missedBytes += bytes(column, rows);
    column.lastMissed = missedBytes;
    return before > 0
        && missedBytes - before <= capacity
        && column.type.storage() != DataType.Storage.OBJECT;
  }

  private static long bytes(StoredColumn column, int rows) {
    return (column.type.storage() == DataType.Storage.TEXT ? 4L : 8L) * rows
        + (column.chunk.nulls() > 0 ? rows : 0);
  }

  synchronized void keep(StoredColumn column, int[] cuts, Vector[] pieces) {
    long bytes =
        bytes(column, cuts[pieces.length])
            + (pieces[0] instanceof TextVector text ? text.dictionary.memoryBytes() : 0);
    Kept old = kept.put(column, new Kept(cuts, new SoftReference<>(pieces), bytes));
    keptBytes += bytes - (old == null ? 0 : old.bytes);
    for (Iterator<Kept> oldest = kept.values().iterator(); keptBytes > capacity; oldest.remove()) {
      keptBytes -= oldest.next().bytes;
    }
  }
}
