package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The fingerprints of some of a log's rows. It knows which times each stretch of the log holds, and
 * reads a stretch when it is first asked about one of them. Not thread-safe.
 */
final class StoredKeys implements AutoCloseable {
  private static final long LEAST_LIMIT = 2 << 20;

  private static final class Stretch {
    final long fromOffset;
    long toOffset;
    long readOffset;

    /** Like that, but it stays when the fingerprints are forgotten. */
    long toldOffset;

    long minTime = Long.MAX_VALUE;
    long maxTime = Long.MIN_VALUE;

    Stretch(long offset) {
      fromOffset = offset;
      readOffset = offset;
      toldOffset = offset;
    }
  }

  private final StreamLog log;
  private final Function<Batch, Fingerprints> fingerprints;
  private final Consumer<LogEntry> listener;
  private final HashCells offsets;
  private final List<Stretch> stretches = new ArrayList<>();
  private LogPosition surveyed = LogPosition.FIRST;
  private long limit = LEAST_LIMIT;

  /** By row, the two halves of a key's hash. */
  @SuppressWarnings("ArrayRecordComponent")
  record Fingerprints(long[] first, long[] second) {}

  /** {@code listener} is told of the rows that are read. */
  StoredKeys(
      StreamLog log, Function<Batch, Fingerprints> fingerprints, Consumer<LogEntry> listener) {
    this.listener = listener;
    this.log = log;
    this.fingerprints = fingerprints;
    offsets = new HashCells(log.logs.storage.folder(), true);
  }

  /** Whether a kept row has this key, whose time was among those last {@link #cover}ed. */
  boolean contains(long first, long second) {
    return offsetOf(first, second) >= log.startOffset();
  }

  /** The same row's offset, or a number below the log's first. */
  long offsetOf(long first, long second) {
    return offsets.get(first, second);
  }

  /** See {@link HashCells#expect}. */
  void expect(Fingerprints keys, int row, int end) {
    offsets.expect(keys.first, row, end);
  }

  /** Reads what it lacks of the stored rows that may have one of these times. */
  void cover(Times times) {
    // What is needed again is read again. The limit follows it, so that this stays rare.
    boolean startsAfresh = offsets.size() > limit;
    if (startsAfresh) {
      close();
    }
    while (!tryToCover(times)) {}
    if (startsAfresh) {
      limit = Math.max(LEAST_LIMIT, 2 * offsets.size());
    }
  }

  /** Fails if retention overtakes it. */
  private boolean tryToCover(Times times) {
    long start = log.startOffset();
    try {
      survey();
      for (Stretch stretch : stretches) {
        if (stretch.readOffset < stretch.toOffset
            && times.anyBetween(stretch.minTime, stretch.maxTime)) {
          read(stretch);
        }
      }
      return true;
    } catch (TufaException e) {
      if (e.code() != ErrorCode.OFFSET_GONE || log.startOffset() == start) {
        throw e;
      }
      return false;
    }
  }

  private void survey() {
    LogPosition start = log.start();
    int gone =
        LogFiles.countWhile(stretches.size(), i -> stretches.get(i).toOffset <= start.offset());
    stretches.subList(0, gone).clear();
    surveyed = surveyed.max(start);
    while (surveyed.offset() < log.endOffset()) {
      Extent extent = log.segments.extentAfter(surveyed);
      if (stretches.isEmpty() || surveyed.offset() - last().fromOffset >= Batch.PREFERRED_ROWS) {
        stretches.add(new Stretch(surveyed.offset()));
      }
      Stretch last = last();
      last.toOffset = extent.end().offset();
      last.minTime = Math.min(last.minTime, extent.minTime());
      last.maxTime = Math.max(last.maxTime, extent.maxTime());
      surveyed = extent.end();
    }
  }

  private Stretch last() {
    return stretches.get(stretches.size() - 1);
  }

  private void read(Stretch stretch) {
    long from = Math.max(stretch.readOffset, log.startOffset());
    HistoryReader reader = log.history(from, stretch.toOffset, Long.MIN_VALUE, Long.MAX_VALUE);
    for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
      listener.accept(entry);
      Fingerprints keys = fingerprints.apply(entry.rows());
      for (int row = 0; row < entry.rows().size(); row++) {
        expect(keys, row, entry.rows().size());
        offsets.raise(keys.first[row], keys.second[row], entry.offsetOf(row));
      }
    }
    stretch.readOffset = stretch.toOffset;
    stretch.toldOffset = stretch.toOffset;
  }

  /** After a {@link #cover}: no row below an offset that was never read is later than this. */
  long latestUnread(long endOffset) {
    return stretches.stream()
        .filter(stretch -> stretch.toldOffset < Math.min(stretch.toOffset, endOffset))
        .mapToLong(stretch -> stretch.maxTime)
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /** Forgets the fingerprints. It can be used again. */
  @Override
  public void close() {
    offsets.close();
    stretches.forEach(stretch -> stretch.readOffset = stretch.fromOffset);
  }

  /** The times that rows are sought at. */
  interface Times {
    boolean anyBetween(long min, long max);
  }
}
