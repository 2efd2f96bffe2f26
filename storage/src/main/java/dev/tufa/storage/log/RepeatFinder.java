package dev.tufa.storage.log;

import dev.tufa.storage.log.StoredKeys.Fingerprints;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;

/**
 * Finds the rows of an append whose key a stored or an earlier row has. It saves nothing: the log
 * is its only truth. Not thread-safe.
 *
 * <p>Where the key includes the time, its other columns name a series, and a row that is later than
 * all of its series is new. That takes one probe. Any other row is a suspect, and is sought among
 * the stored rows of its time by a hash of 126 bits, unless its batch is a {@link Rerun}.
 */
final class RepeatFinder implements AutoCloseable {
  private static final long MOST_SERIES = 4 << 20;

  /** Fewer are sought sooner than the stored rows beside them are decoded. */
  private static final int LEAST_RERUN_ROWS = 4096;

  private final StreamLog log;

  /** -1 if the key lacks it. Then every row is a suspect. */
  private final int timeColumn;

  private final KeyHasher series;
  private final KeyHasher firstHalves;
  private final KeyHasher secondHalves;
  private final StoredKeys stored;
  private final Rerun rerun;

  /** By series. It may be too late, after a failed append or where hashes collide, never early. */
  private final HashCells latest;

  /** The latest time of the rows that {@link #latest} does not know of. */
  private long floor;

  private long ceiling;

  /** While those are just the older rows, the offset at which they end; or else -1. */
  private long unknownEnd;

  /** No append may be under way. */
  RepeatFinder(StreamLog log, List<Integer> key) {
    this.log = log;
    timeColumn = key.contains(log.timeColumn()) ? log.timeColumn() : -1;
    series = seriesHasher(log.schema(), key);
    firstHalves = new KeyHasher(log.schema(), key);
    secondHalves = new KeyHasher(log.schema(), key);
    stored = new StoredKeys(log, this::fingerprints, this::learn);
    rerun = new Rerun(log, key);
    latest = new HashCells(log.logs.storage.folder(), false);
    floor = log.head().lastTime();
    ceiling = floor;
    unknownEnd = timeColumn < 0 ? -1 : log.endOffset();
  }

  /** Lets the floor fall, or one wrong date would make suspects of all rows for good. */
  private void learn(LogEntry entry) {
    if (entry.firstOffset() < unknownEnd) {
      long[] times = entry.rows().longs(timeColumn).values;
      long[] hashes = series.hash(entry.rows());
      for (int row = 0; row < entry.rows().size(); row++) {
        latest.expect(hashes, row, entry.rows().size());
        latest.raise(hashes[row], 0, times[row]);
      }
    }
  }

  /**
   * Measurements would make each row a series of its own, so only their presence counts. They are
   * the doubles, and where the key is the whole row and has text, the BIGINTs, which are counters.
   */
  private KeyHasher seriesHasher(Schema schema, List<Integer> key) {
    boolean hasCounters =
        key.size() == schema.size()
            && key.stream().anyMatch(i -> schema.type(i).storage() == DataType.Storage.TEXT);
    List<Integer> names = new ArrayList<>();
    List<Integer> measurements = new ArrayList<>();
    for (int column : key) {
      DataType type = schema.type(column);
      if (type.storage() == DataType.Storage.DOUBLE
          || (hasCounters && type.equals(DataType.BIGINT))) {
        measurements.add(column);
      } else if (column != timeColumn) {
        names.add(column);
      }
    }
    return new KeyHasher(schema, names, measurements);
  }

  private Fingerprints fingerprints(Batch rows) {
    return new Fingerprints(firstHalves.hash(rows), secondHalves.hash(rows));
  }

  /**
   * By batch, the rows that repeat.
   *
   * @param awaitEarlier returns when the appends that this has passed are stored or have failed
   */
  List<BitSet> find(Iterable<Batch> batches, Runnable awaitEarlier) {
    List<BitSet> found = new ArrayList<>();
    LongSummaryStatistics suspectTimes = new LongSummaryStatistics();
    BitSet reruns = new BitSet();
    for (Batch rows : batches) {
      boolean isRerun = rerun.goesOnWith(rows);
      BitSet suspects = isRerun ? all(rows) : suspects(rows, suspectTimes);
      reruns.set(found.size(), isRerun || startsRerun(rows, suspects));
      found.add(suspects);
    }
    if (IntStream.range(0, found.size()).allMatch(i -> reruns.get(i) || found.get(i).isEmpty())) {
      return found;
    }
    awaitEarlier.run();
    try (HashCells taken = new HashCells(log.logs.storage.folder(), true)) {
      int index = 0;
      for (Batch rows : batches) {
        if (!reruns.get(index)) {
          acquit(rows, found.get(index), suspectTimes, taken);
        }
        index++;
      }
    }
    if (unknownEnd >= 0) {
      floor = Math.min(floor, stored.latestUnread(unknownEnd));
    }
    return found;
  }

  private static BitSet all(Batch rows) {
    BitSet all = new BitSet(rows.size());
    all.set(0, rows.size());
    return all;
  }

  /** Whether the rows are a run of stored ones. It tries if the first two lie side by side. */
  private boolean startsRerun(Batch rows, BitSet suspects) {
    if (rows.size() < LEAST_RERUN_ROWS || suspects.nextClearBit(0) < rows.size()) {
      return false;
    }
    Batch start = Segment.slice(rows, 0, 2);
    stored.cover(timesOf(start, all(start)));
    Fingerprints keys = fingerprints(start);
    long offset = stored.offsetOf(keys.first()[0], keys.second()[0]);
    if (offset < log.startOffset()
        || stored.offsetOf(keys.first()[1], keys.second()[1]) != offset + 1) {
      return false;
    }
    rerun.startAt(offset);
    return rerun.goesOnWith(rows);
  }

  private BitSet suspects(Batch rows, LongSummaryStatistics suspectTimes) {
    if (timeColumn < 0) {
      return all(rows);
    }
    BitSet suspects = new BitSet(0);
    if (latest.size() > MOST_SERIES) {
      latest.close();
      floor = ceiling;
      unknownEnd = -1;
    }
    long[] times = rows.longs(timeColumn).values;
    long[] hashes = series.hash(rows);
    for (int row = 0; row < rows.size(); row++) {
      latest.expect(hashes, row, rows.size());
      long time = times[row];
      ceiling = Math.max(ceiling, time);
      if (time <= latest.raise(hashes[row], 0, time) || time <= floor) {
        suspects.set(row);
        suspectTimes.accept(time);
      }
    }
    return suspects;
  }

  /** Clears the suspects that are new, and notes the new rows that a later suspect may repeat. */
  private void acquit(
      Batch rows, BitSet suspects, LongSummaryStatistics suspectTimes, HashCells taken) {
    if (!suspects.isEmpty()) {
      stored.cover(timesOf(rows, suspects));
    } else if (IntStream.range(0, rows.size()).noneMatch(row -> isAmong(suspectTimes, rows, row))) {
      return;
    }
    Fingerprints keys = fingerprints(rows);
    BitSet fresh = new BitSet(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      stored.expect(keys, row, rows.size());
      taken.expect(keys.first(), row, rows.size());
      long first = keys.first()[row];
      long second = keys.second()[row];
      if (!suspects.get(row)) {
        if (isAmong(suspectTimes, rows, row)) {
          taken.raise(first, second, 0);
        }
      } else if (!stored.contains(first, second)
          && taken.raise(first, second, 0) == HashCells.ABSENT) {
        fresh.set(row);
      }
    }
    suspects.andNot(fresh);
  }

  private boolean isAmong(LongSummaryStatistics times, Batch rows, int row) {
    long time = rows.longs(timeColumn).values[row];
    return time >= times.getMin() && time <= times.getMax();
  }

  private StoredKeys.Times timesOf(Batch rows, BitSet chosen) {
    if (timeColumn < 0) {
      return (min, max) -> true;
    }
    long[] all = rows.longs(timeColumn).values;
    long[] times = chosen.stream().mapToLong(row -> all[row]).toArray();
    Arrays.sort(times);
    return (min, max) -> {
      int before = max < times[0] ? 0 : LogFiles.countWhile(times.length, i -> times[i] < min);
      return before < times.length && times[before] <= max;
    };
  }

  /** Gives back its files. Nothing may be sought afterwards. */
  @Override
  public void close() {
    stored.close();
    latest.close();
  }
}
