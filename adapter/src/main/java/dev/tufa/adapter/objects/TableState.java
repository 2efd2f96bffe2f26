package dev.tufa.adapter.objects;

import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.OffsetSet;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * The one copy of a table on the heap, which follows its log of changes from its first use on.
 * Thread-safe.
 */
final class TableState {
  private static final String HORIZON = "horizon";

  private final Schema schema;
  private final StreamLog changes;
  private final LongConsumer sizeListener;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private LogReader reader;
  private volatile LogPosition applied;
  private volatile long horizon;
  private volatile TableRows rows;

  TableState(Schema schema, StreamLog changes, LongConsumer sizeListener) {
    this.schema = schema;
    this.changes = changes;
    this.sizeListener = sizeListener;
    reader = changes.read(changes.start());
    applied = changes.start();
    horizon = Long.parseLong(changes.marks().getOrDefault(HORIZON, "" + Long.MIN_VALUE));
    rows = new TableRows(schema);
  }

  /** The earliest reading of the clock at which the table is known. */
  long horizon() {
    return horizon;
  }

  /** Whether the removed rows read so far pass a number, and one in so many of the present. */
  boolean hasRemovedOver(int least, int oneIn) {
    TableRows now = rows;
    return now.removedCount() > Math.max(least, now.presentCount() / oneIn);
  }

  /** The rows with every stored change. Unless it {@link #read}s, the caller keeps writers out. */
  TableRows upToDate() {
    if (applied.isBefore(changes.end())) {
      lock.writeLock().lock();
      try {
        catchUp();
      } finally {
        lock.writeLock().unlock();
      }
    }
    return rows;
  }

  <T> T read(Function<TableRows, T> reading) {
    LogPosition end = changes.end();
    while (true) {
      upToDate();
      lock.readLock().lock();
      try {
        if (!applied.isBefore(end)) {
          return reading.apply(rows);
        }
      } finally {
        lock.readLock().unlock();
      }
    }
  }

  private void catchUp() {
    try {
      applyNewChanges();
    } catch (RuntimeException | OutOfMemoryError e) {
      // A change may be half applied, so the next reader starts again.
      rows = rows.emptied();
      reader = changes.read(reader.layout(), changes.start());
      applied = changes.start();
      throw e;
    } finally {
      sizeListener.accept(rows.memoryBytes());
    }
  }

  private void applyNewChanges() {
    for (LogEntry entry = reader.poll(); entry != null; entry = reader.poll()) {
      Batch batch = entry.rows();
      LongVector removedIds = batch.longs(schema.size());
      for (int row = 0; row < batch.size(); row++) {
        if (removedIds.isNull(row)) {
          rows.add(batch, row, entry.offsetOf(row), entry.clock());
        } else {
          rows.remove(rows.slotOf(removedIds.values[row]), entry.clock());
        }
      }
    }
    applied = reader.position();
  }

  /** Returns a point of the log whose clock no later change has. The caller keeps writers out. */
  LogPosition endOfChanges() {
    changes.tick();
    return changes.end();
  }

  /**
   * Forgets, here and in the log, the rows that were removed before a point. The caller keeps
   * writers out.
   */
  void forgetBefore(LogPosition point) {
    TableRows kept = upToDate().since(point.clock());
    OffsetSet unneeded = new OffsetSet();
    HistoryReader history = changes.history(-1, point.offset(), Long.MIN_VALUE, Long.MAX_VALUE);
    for (LogEntry entry = history.next(); entry != null; entry = history.next()) {
      for (int row = 0; row < entry.rows().size(); row++) {
        long offset = entry.offsetOf(row);
        if (kept.slotOf(offset) < 0) {
          unneeded.addRange(offset, offset + 1);
        }
      }
    }
    changes.append(List.of(), Map.of(HORIZON, Long.toString(point.clock())));
    horizon = point.clock();
    changes.delete(unneeded);
    lock.writeLock().lock();
    try {
      List<List<Integer>> keys = rows.indexedKeys();
      rows = kept;
      keys.forEach(kept::indexOn); // Only now, when the old copy can be collected.
      catchUp();
    } finally {
      lock.writeLock().unlock();
    }
  }
}
