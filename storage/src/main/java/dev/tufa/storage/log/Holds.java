package dev.tufa.storage.log;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The readers for whose sake a log keeps rows past their retention. Thread-safe. */
public final class Holds {
  static final String RECORD = "position/";

  /** A history query that has stalled for longer than this no longer holds rows back. */
  private static final long LEASE_NANOS = TimeUnit.MINUTES.toNanos(1);

  record Hold(long logId, LogPosition position, String note) {
    void write(DataOutput out) throws IOException {
      out.writeLong(logId);
      position.write(out);
      Records.writeText(out, note);
    }

    static Hold read(DataInput in) throws IOException {
      return new Hold(in.readLong(), LogPosition.read(in), Records.readText(in));
    }
  }

  final Map<Long, Hold> byOwner = new ConcurrentHashMap<>();
  final Set<HistoryReader> queries = ConcurrentHashMap.newKeySet();

  /** The reading of the clock that someone waits for all positions to reach. */
  private volatile long wantedClock = Long.MIN_VALUE;

  private final StreamLog log;

  Holds(StreamLog log) {
    this.log = log;
  }

  /**
   * Durably notes how far a catalog entry, such as a sink, has read. Retention keeps the rows from
   * there on until the entry is dropped. An entry has one position.
   */
  public void savePosition(long owner, long offset, String note) {
    log.logs.storage.commit(
        transaction -> {
          log.requireOpen();
          log.requireKept(offset);
          log.logs.saveTails(transaction);
          log.logs.release(transaction, owner, log);
          if (!byOwner.containsKey(owner)) {
            log.beginReading(transaction, owner);
          }
          hold(transaction, owner, new LogPosition(offset, Long.MAX_VALUE), note);
        });
  }

  public Optional<ReadPosition> position(long owner) {
    return Optional.ofNullable(byOwner.get(owner))
        .map(hold -> new ReadPosition(hold.position().offset(), hold.note()));
  }

  /** Keeps what follows a position for a catalog entry's sake. */
  public void hold(Transaction transaction, long owner, LogPosition position, String note) {
    if (isHeldBackBy(owner)) {
      transaction.freesSpace();
    }
    Hold hold = new Hold(log.id(), position, note);
    transaction.put(RECORD + owner, hold::write);
    undoOnRollback(transaction, owner, byOwner.put(owner, hold));
  }

  /** Takes back {@link #hold}. */
  public void release(Transaction transaction, long owner) {
    Hold old = byOwner.remove(owner);
    if (old != null) {
      transaction.remove(RECORD + owner);
      undoOnRollback(transaction, owner, old);
    }
  }

  /**
   * Whether retention, a deletion or {@link #isHeldFrom} is waiting for this entry's position to
   * move.
   */
  public boolean isHeldBackBy(long owner) {
    Hold hold = byOwner.get(owner);
    return hold != null
        && (log.trimmer.waitsFor(hold.position())
            || log.deletions.waitsFor(owner, hold.position())
            || hold.position().clock() < wantedClock);
  }

  /**
   * Whether no job would replay an entry from before a reading of the clock. If not, they are
   * urged.
   */
  public boolean isHeldFrom(long clock) {
    if (byOwner.values().stream().allMatch(hold -> hold.position().clock() >= clock)) {
      return true;
    }
    if (wantedClock < clock) {
      log.tick();
      wantedClock = clock;
    }
    return false;
  }

  private void undoOnRollback(Transaction transaction, long owner, @Nullable Hold old) {
    transaction.onRollback(() -> byOwner.compute(owner, (id, current) -> old));
  }

  /** The point after which everything is still needed. */
  LogPosition earliest() {
    queries.removeIf(query -> System.nanoTime() - query.lastUsedNanos() > LEASE_NANOS);
    return Stream.concat(
            byOwner.values().stream().map(Hold::position),
            queries.stream().map(HistoryReader::position))
        .reduce(LogPosition.LAST, LogPosition::min);
  }
}
