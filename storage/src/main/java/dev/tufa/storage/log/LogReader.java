package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows a log, entry by entry. It holds nothing back and needs no closing; if retention overtakes
 * it, it fails and names the oldest offset. Not thread-safe.
 */
public final class LogReader {
  private final StreamLog log;
  private final Layout layout;
  private LogPosition position;
  private LogPosition limit = LogPosition.LAST;
  private @Nullable Segment segment;
  private final long owner;
  private Deletions.State deletions;
  private OffsetSet hidden;

  LogReader(StreamLog log, Layout layout, LogPosition position, long owner) {
    this.owner = owner;
    deletions = log.deletions.state();
    hidden = deletions.hiddenFrom(owner);
    this.log = log;
    this.layout = layout;
    this.position = position;
  }

  public StreamLog log() {
    return log;
  }

  /** The columns of its entries, whenever they were written. */
  public Layout layout() {
    return layout;
  }

  /** The point after the last entry read. */
  public LogPosition position() {
    return position;
  }

  /**
   * Hides what follows a point that a reader once stood at; {@link LogPosition#LAST} for nothing.
   */
  public void stopAt(LogPosition limit) {
    this.limit = limit;
  }

  public boolean hasNext() {
    log.requireOpen();
    return position.isBefore(log.end()) && position.isBefore(limit);
  }

  /** The next entry, or null if there is none yet. */
  public @Nullable LogEntry poll() {
    if (!hasNext()) {
      return null;
    }
    Deletions.State now = log.deletions.state();
    if (now != deletions) {
      deletions = now;
      hidden = now.hiddenFrom(owner);
      segment = null; // It may have rows that are now purged.
    }
    Segment current;
    try {
      current = segment != null ? segment : log.segments.after(position);
    } catch (TufaException e) {
      LogPosition start = log.start();
      if (e.code() != ErrorCode.OFFSET_GONE || position.offset() < start.offset()) {
        throw e;
      }
      position = start; // Only ticks were dropped.
      return poll();
    }
    current = current.as(layout);
    LogEntry entry = current.entryAfter(position, limit.offset()).without(hidden);
    if (log.isCrowded()) {
      Findings.attachTo(entry.rows());
    }
    position = new LogPosition(entry.endOffset(), entry.clock());
    segment = position.isBefore(current.extent.end()) ? current : current.following;
    log.logs.compactor.noteLiveWork();
    return entry;
  }

  /** The next entry, or null if none came in this time. */
  public @Nullable LogEntry poll(long waitMillis) {
    awaitAny(List.of(this), waitMillis);
    return poll();
  }

  /** Waits until one of the readers has an entry, and says whether one has. It may return early. */
  public static boolean awaitAny(List<LogReader> readers, long waitMillis) {
    if (anyHasNext(readers)) {
      return true;
    }
    Semaphore arrivals = new Semaphore(0);
    Runnable listener = arrivals::release;
    readers.forEach(reader -> reader.log.addListener(listener));
    try {
      return anyHasNext(readers)
          || (arrivals.tryAcquire(waitMillis, TimeUnit.MILLISECONDS) && anyHasNext(readers));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TufaException(ErrorCode.CANCELLED, "The wait for rows was interrupted.", e);
    } finally {
      readers.forEach(reader -> reader.log.removeListener(listener));
    }
  }

  private static boolean anyHasNext(List<LogReader> readers) {
    return readers.stream().anyMatch(LogReader::hasNext);
  }
}
