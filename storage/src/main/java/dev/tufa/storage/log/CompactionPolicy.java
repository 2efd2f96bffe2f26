package dev.tufa.storage.log;

import dev.tufa.storage.column.ColumnFileWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Says what is worth compacting in one log. New rows join the last file until that has a whole
 * stripe, so a trickle ends up as small as a bulk load. Such files are merged once more, into full
 * ones. Not thread-safe.
 */
final class CompactionPolicy {
  static final long FULL_ROWS = 8L * ColumnFileWriter.STRIPE_ROWS;

  private static final long FULL_BYTES = 32 << 20;
  private static final long STRIPE_BYTES = 8 << 20;
  private static final long LEAST_BYTES = 64 << 10;
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

  /** Under a retention by size, what may wait to be compacted or cut off is this part of it. */
  private static final int SLACK = 8;

  enum Urge {
    /** Whatever has waited long enough. */
    DUE,
    /** Whatever is worth a file, as before a stop. */
    WORTHWHILE,
    ALL
  }

  private final StreamLog log;
  private LogPosition seenStart = LogPosition.FIRST;
  private LogPosition seenEnd = LogPosition.FIRST;
  private long segmentBytes;
  private long changedNanos = System.nanoTime();
  private long compactedNanos = System.nanoTime();

  CompactionPolicy(StreamLog log) {
    this.log = log;
  }

  /** The kept rows that are in no file. */
  long backlog() {
    return log.endOffset() - log.files.end().offset();
  }

  /** Whether the log outgrows its retention by size until it is compacted. */
  boolean isPressing() {
    return segmentBytes > log.retention().maxBytes() / SLACK;
  }

  @Nullable Compaction next(Urge urge) {
    List<LogFile> files = log.files.list();
    if (!files.isEmpty() && isMostlyDropped(files.get(0))) {
      return new Compaction(log, files.subList(0, 1), false);
    }
    long deleted = log.deletions.firstRipe();
    int holder =
        LogFiles.countWhile(files.size(), i -> files.get(i).extent.end().offset() <= deleted);
    if (holder < files.size()) {
      return new Compaction(log, files.subList(holder, holder + 1), false);
    }
    List<LogFile> open = files.subList(Math.max(0, files.size() - 1), files.size());
    if (!open.isEmpty() && hasAStripe(open.get(0))) {
      open = List.of();
    }
    if (areSegmentsDue(
        deleted == OffsetSet.NONE ? urge : Urge.ALL,
        open.isEmpty() ? 0 : open.get(0).extent.bytes())) {
      compactedNanos = System.nanoTime();
      return new Compaction(log, open, true);
    }
    if (urge == Urge.WORTHWHILE) {
      return null;
    }
    Compaction merging = merge(files.subList(0, files.size() - open.size()));
    return merging != null ? merging : renewal(files);
  }

  /** Queries cannot scan a file whose values must be converted, nor the files after it. */
  private @Nullable Compaction renewal(List<LogFile> files) {
    Layout now = log.layout();
    Map<Integer, Boolean> isOutdated = new HashMap<>();
    return files.stream()
        .filter(
            file ->
                file.version != now.version()
                    && isOutdated.computeIfAbsent(
                        file.version, version -> now.outdates(log.layouts().get(version))))
        .findFirst()
        .map(file -> new Compaction(log, List.of(file), false))
        .orElse(null);
  }

  private boolean isMostlyDropped(LogFile file) {
    long dropped = file.bytesBefore(log.startOffset());
    return dropped > Math.min(file.extent.bytes() / 2, log.retention().maxBytes() / SLACK);
  }

  private boolean hasAStripe(LogFile file) {
    return file.rows() >= ColumnFileWriter.STRIPE_ROWS
        || file.extent.bytes() >= Math.min(STRIPE_BYTES / 2, fullBytes());
  }

  private long fullBytes() {
    return Math.min(FULL_BYTES, log.retention().maxBytes() / SLACK);
  }

  private boolean areSegmentsDue(Urge urge, long rewrittenBytes) {
    LogPosition start = log.files.end();
    LogPosition end = log.end();
    long now = System.nanoTime();
    if (!start.isBefore(end)) {
      segmentBytes = 0;
      compactedNanos = now;
      return false;
    }
    if (!end.equals(seenEnd) || !start.equals(seenStart)) {
      changedNanos = end.equals(seenEnd) ? changedNanos : now;
      LogPosition counted = LogPosition.before(start.offset() + FULL_ROWS);
      segmentBytes = log.logs.storage.blobBytes(log.id(), start.key(), counted.key());
      seenStart = start;
      // A derived log's newest rows are stored a little later, and must be counted then.
      seenEnd = log.tail.unsaved().isEmpty() ? end : LogPosition.FIRST;
    }
    if (urge == Urge.ALL
        || backlog() >= ColumnFileWriter.STRIPE_ROWS
        || segmentBytes >= STRIPE_BYTES
        || isPressing()) {
      return true;
    }
    boolean hasWaited =
        now - compactedNanos > PATIENCE_NANOS
            || (now - changedNanos > QUIET_NANOS && segmentBytes > rewrittenBytes);
    return segmentBytes >= LEAST_BYTES && (urge == Urge.WORTHWHILE || hasWaited);
  }

  /** The first run of files that makes a full one, or that lies between full ones. */
  private @Nullable Compaction merge(List<LogFile> files) {
    int from = 0;
    long rows = 0;
    long bytes = 0;
    for (int i = 0; i < files.size(); i++) {
      LogFile file = files.get(i);
      boolean isFull = file.rows() >= FULL_ROWS || file.extent.bytes() >= fullBytes() / 2;
      rows += file.rows();
      bytes += file.extent.bytes();
      if (isFull || rows >= FULL_ROWS || bytes >= fullBytes()) {
        int to = isFull ? i : i + 1;
        if (to - from > 1) {
          return new Compaction(log, files.subList(from, to), false);
        }
        from = i + 1;
        rows = 0;
        bytes = 0;
      }
    }
    return null;
  }
}
