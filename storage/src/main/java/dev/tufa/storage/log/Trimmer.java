package dev.tufa.storage.log;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/**
 * Drops the oldest rows of a log as its retention allows. The start may move into a column file,
 * which goes when it is passed, or when compaction has cut it.
 */
final class Trimmer {
  static final String RECORD = "start/";

  private static final int SEGMENTS_PER_COMMIT = 128;

  volatile Retention retention = Retention.FOREVER;

  private final StreamLog log;
  private volatile LogPosition start;
  private volatile long droppedBytes;
  private volatile LogPosition blocked = LogPosition.FIRST;

  Trimmer(StreamLog log, LogPosition start) {
    this.log = log;
    this.start = start;
  }

  LogPosition start() {
    return start;
  }

  long droppedBytes() {
    return droppedBytes;
  }

  /** Inside a transaction: rows have left a log in memory in another way. */
  void noteFreed(long bytes) {
    moveTo(start, droppedBytes + bytes);
  }

  boolean waitsFor(LogPosition hold) {
    return hold.isBefore(blocked);
  }

  void save(Transaction transaction) {
    transaction.put(
        RECORD + log.id(),
        out -> {
          start.write(out);
          out.writeLong(droppedBytes);
        });
  }

  Trimmer restore(DataInput in) throws IOException {
    moveTo(LogPosition.read(in), in.readLong());
    return this;
  }

  private void moveTo(LogPosition position, long bytes) {
    start = position;
    droppedBytes = bytes;
  }

  /** Works in short commits, so that writers are not kept waiting. */
  synchronized void trim() {
    LogPosition before;
    do {
      before = start;
      blocked = retention.equals(Retention.FOREVER) ? LogPosition.FIRST : trimSome(retention);
    } while (before.isBefore(start));
  }

  /** Returns the point that a hold keeps it from reaching, or {@link LogPosition#FIRST}. */
  private LogPosition trimSome(Retention limits) {
    // A row arrived up to one step of the clock after its stamp.
    long arrivedBy = log.logs.clock.now() - LogClock.STEP_MILLIS;
    Predicate<LogPosition> isOld =
        end -> end.clock() == Step.NO_CLOCK || arrivedBy - end.clock() >= limits.maxAgeMillis();
    LogPosition needed = log.holds.earliest();
    // Segments will soon take a fraction of their size, so they push no compacted rows out.
    long segmentBytes =
        limits.maxBytes() < Long.MAX_VALUE
                && (!log.logs.storage.isDurable() || log.compactionFailure != null)
            ? log.sizeBytes() - log.files.bytes()
            : 0;
    List<LogFile> files = log.files.list();
    long excess = segmentBytes + LogFiles.bytes(files) - limits.maxBytes();
    Predicate<LogPosition> mayGo =
        end ->
            isOld.test(end)
                || (excess > 0
                    && files.stream().mapToLong(file -> file.bytesBefore(end.offset())).sum()
                        <= excess);
    LogPosition expired = log.files.furthest(start, mayGo);
    if (expired == null) {
      return trimSegments(isOld, excess, needed);
    } else if (!needed.isBefore(expired)) {
      commit(expired, droppedBytes);
      return LogPosition.FIRST;
    }
    LogPosition free = log.files.furthest(start, end -> !needed.isBefore(end));
    commit(free == null ? start : free.min(expired), droppedBytes);
    return expired;
  }

  private LogPosition trimSegments(Predicate<LogPosition> isOld, long excess, LogPosition needed) {
    LogPosition target = start;
    LogPosition held = LogPosition.FIRST;
    long bytes = 0;
    for (int i = 0; i < SEGMENTS_PER_COMMIT && target.isBefore(log.end()); i++) {
      Extent oldest = log.segments.extentAfter(target);
      if (target.isBefore(log.files.end())) {
        break; // Compaction has just changed the sizes.
      }
      long size =
          excess >= 0 && log.logs.storage.isDurable()
              ? log.logs.storage.blobBytes(log.id(), target.key(), oldest.end().key())
              : oldest.bytes();
      if (!isOld.test(oldest.end())
          && (bytes + size > excess || (size == 0 && log.logs.storage.isDurable()))) {
        break;
      }
      if (needed.isBefore(oldest.end())) {
        held = oldest.end();
        break;
      }
      target = oldest.end();
      bytes += size;
    }
    // A merge may have joined what was dropped to what was not.
    commit(target, Math.min(droppedBytes + bytes, log.head().bytes()));
    return held;
  }

  private void commit(LogPosition newStart, long newDroppedBytes) {
    if (start.isBefore(newStart)) {
      log.logs.storage.commit(transaction -> drop(transaction, newStart, newDroppedBytes));
    }
  }

  private void drop(Transaction transaction, LogPosition newStart, long newDroppedBytes) {
    log.requireOpen();
    LogPosition oldStart = start;
    long oldBytes = droppedBytes;
    synchronized (log.holds) {
      if (log.holds.earliest().isBefore(newStart)) {
        return;
      }
      moveTo(newStart, newDroppedBytes);
    }
    transaction.onRollback(() -> moveTo(oldStart, oldBytes));
    transaction.freesSpace();
    log.logs.saveTails(transaction);
    log.files.removeThrough(transaction, newStart);
    transaction.removeBlobs(log.id(), Blob.Key.FIRST, newStart.key());
    save(transaction);
    transaction.afterCommit(() -> log.tail.dropThrough(newStart));
  }
}
