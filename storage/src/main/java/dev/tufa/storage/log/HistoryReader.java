package dev.tufa.storage.log;

import dev.tufa.storage.column.ColumnFile;
import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows that a log held when the reader was made, a batch at a time. Batches wholly
 * outside the time range are skipped unread; the caller still filters the others. While it keeps
 * reading, retention waits for it. Not thread-safe.
 */
public final class HistoryReader {
  private final StreamLog log;
  private final Layout layout;
  private final OffsetSet deleted;
  private final long endOffset;
  private final long minTime;
  private final long maxTime;
  private final boolean timeBounded;
  private @Nullable LogEntry ahead;
  private @Nullable Segment decoded;
  private volatile LogPosition position;
  private volatile long lastUsedNanos = System.nanoTime();

  HistoryReader(
      StreamLog log,
      Layout layout,
      LogPosition start,
      long endOffset,
      long minTime,
      long maxTime,
      Deletions.State deletions) {
    this.log = log;
    this.layout = layout;
    deleted = deletions.hiddenFrom(Deletions.ANYONE);
    this.position = start;
    this.endOffset = endOffset;
    this.minTime = minTime;
    this.maxTime = maxTime;
    timeBounded = log.timeColumn() >= 0 && (minTime > Long.MIN_VALUE || maxTime < Long.MAX_VALUE);
  }

  /** The offset of the next row to be read. */
  public long nextOffset() {
    return ahead != null ? ahead.firstOffset() : position.offset();
  }

  /** Exclusive. */
  public long endOffset() {
    return endOffset;
  }

  /**
   * Before the first {@link #next}: moves past the oldest rows as far as column files have them,
   * and returns those of the files that reach into the time range, in order, for the caller to
   * close. The first may begin before {@link #nextOffset}, and the last may go on past {@link
   * #endOffset}.
   */
  public List<ColumnFile> takeFiles() {
    log.requireOpen();
    List<ColumnFile> files = new ArrayList<>();
    position = log.files.retain(layout, position, endOffset, deleted, this::overlaps, files);
    return files;
  }

  private boolean overlaps(Extent extent) {
    return !timeBounded || (extent.minTime() <= maxTime && extent.maxTime() >= minTime);
  }

  /** Like {@link #next()}, with the rows that follow until there are as many as wanted. */
  public @Nullable LogEntry next(int wanted) {
    LogEntry first = next();
    return first == null
        ? null
        : new EntryJoiner(layout.schema()).join(first, wanted, this::next, next -> ahead = next);
  }

  /** The next rows, at least one, or null at the end. */
  public @Nullable LogEntry next() {
    log.requireOpen();
    LogEntry waiting = ahead;
    if (waiting != null) {
      ahead = null;
      return waiting;
    }
    while (position.offset() < endOffset) {
      lastUsedNanos = System.nanoTime();
      if (timeBounded && decoded == null) {
        Extent extent = log.segments.extentAfter(position);
        if (extent.minTime() > maxTime && extent.maxTime() >= extent.minTime() && log.isOrdered()) {
          break;
        }
        if (!overlaps(extent)) {
          position = extent.end();
          continue;
        }
      }
      Segment segment = decoded != null ? decoded : log.segments.after(position);
      decoded = segment.following;
      long from = position.offset();
      position = segment.extent.end();
      if (from < position.offset()) {
        long to = Math.min(endOffset, position.offset());
        LogEntry entry = segment.as(layout).between(from, to, Step.NO_CLOCK, null).without(deleted);
        if (entry.rows().size() > 0) {
          return entry;
        }
      }
    }
    log.holds.queries.remove(this);
    return null;
  }

  LogPosition position() {
    return position;
  }

  long lastUsedNanos() {
    return lastUsedNanos;
  }
}
