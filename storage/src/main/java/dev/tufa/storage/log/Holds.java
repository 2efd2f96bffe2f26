package dev.tufa.storage.log;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The readers for whose sake a log keeps rows past their retention. Thread-safe. */
final class Holds {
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
  volatile long wantedClock = Long.MIN_VALUE;

  void put(Transaction transaction, long owner, Hold hold) {
    transaction.put(RECORD + owner, hold::write);
    undoOnRollback(transaction, owner, byOwner.put(owner, hold));
  }

  void remove(Transaction transaction, long owner) {
    Hold old = byOwner.remove(owner);
    if (old != null) {
      transaction.remove(RECORD + owner);
      undoOnRollback(transaction, owner, old);
    }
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
