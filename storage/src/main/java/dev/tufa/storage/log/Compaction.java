package dev.tufa.storage.log;

import dev.tufa.storage.column.ColumnFile;
import dev.tufa.storage.column.ColumnFileWriter;
import dev.tufa.storage.column.FileSchema;
import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.DataFiles;
import dev.tufa.storage.disk.Transaction;
import java.util.List;

/**
 * The making of one column file, from some of a log's files and the segments that follow them.
 * Nothing changes until one commit names the finished file and removes what it replaces.
 *
 * @param replaced adjacent files; the last ones, if it takes segments too
 * @param purged those whose rows it leaves out
 */
record Compaction(
    StreamLog log, List<LogFile> replaced, boolean takesSegments, List<Deletions.Deletion> purged) {
  /** What one file takes from segments, which writers wait to have removed. */
  private static final long MAX_SEGMENT_BYTES = 128 << 20;

  private static final long MAX_SEGMENT_ROWS = 2 * CompactionPolicy.FULL_ROWS;

  Compaction(StreamLog log, List<LogFile> replaced, boolean takesSegments) {
    this(log, replaced, takesSegments, log.deletions.ripeFrom(start(log, replaced).offset()));
  }

  /** Whether it does no more than leave out rows that were dropped or deleted. */
  boolean onlyCuts() {
    return replaced.size() == 1 && !takesSegments;
  }

  private LogPosition start() {
    return start(log, replaced);
  }

  private static LogPosition start(StreamLog log, List<LogFile> replaced) {
    return (replaced.isEmpty() ? log.files.end() : replaced.get(0).extent.start()).max(log.start());
  }

  /** Writes the file, and calls {@code pause} between pieces of the work. */
  LogFile write(DataFiles folder, Runnable pause) {
    LogPosition from = start();
    LogPosition filed = replaced.isEmpty() ? from : replaced.get(replaced.size() - 1).extent.end();
    LogPosition to = takesSegments ? log.writer.seal() : filed;
    if (!from.isBefore(to)) {
      throw log.gone(from.offset());
    }
    Layout columns = log.layout();
    FileSchema layout = columns.forFiles(columns.positionsOf(log.seriesKeyIds()));
    String name = folder.newName(log.id() + "-" + from.offset());
    try (ColumnFileWriter writer = new ColumnFileWriter(folder.path(name), layout)) {
      EntryCopier copier = new EntryCopier(writer, columns.timeColumn() >= 0);
      OffsetSet left = Deletions.union(purged);
      LogPosition at = from;
      long segmentBytes = 0;
      for (Segment segment = null;
          at.isBefore(to)
              && segmentBytes < MAX_SEGMENT_BYTES
              && at.offset() - filed.offset() < MAX_SEGMENT_ROWS;
          segment = segment.following) {
        pause.run();
        segment = segment != null ? segment : log.segments.after(at);
        segmentBytes += at.isBefore(filed) ? 0 : segment.memoryBytes();
        at = copy(segment.as(columns), at, to, left, copier);
      }
      copier.finish();
      writer.finish();
      LogFile made;
      try (ColumnFile file = ColumnFile.open(folder.path(name), layout)) {
        Extent extent = new Extent(from, at, file.minTime(), file.maxTime(), file.bytes());
        made =
            new LogFile(
                folder,
                name,
                folder.seal(name),
                log.id(),
                extent,
                file.rowCount(),
                columns.version());
        made.requireMatch(file);
      }
      return made;
    } catch (RuntimeException | Error e) {
      folder.delete(name);
      throw e;
    }
  }

  private static LogPosition copy(
      Segment segment, LogPosition from, LogPosition to, OffsetSet purged, EntryCopier copier) {
    LogPosition at = from;
    while (at.isBefore(segment.extent.end().min(to))) {
      LogEntry entry = segment.entryAfter(at, to.offset());
      copier.add(entry.without(purged));
      LogPosition next = new LogPosition(entry.endOffset(), entry.clock());
      if (!at.isBefore(next)) {
        throw new IllegalStateException("The log's entries do not lead to its end");
      }
      at = next;
    }
    return at;
  }

  void switchTo(LogFile made, Transaction transaction) {
    log.requireOpen();
    if (start().isBefore(made.extent.start())) {
      // It left out rows that retention was dropping, in a commit that then failed.
      throw log.gone(start().offset());
    }
    transaction.freesSpace();
    log.deletions.purge(
        transaction,
        purged,
        made.extent.end().offset(),
        () -> {
          log.files.add(transaction, made, replaced);
          if (!purged.isEmpty()) {
            log.tail.dropThrough(made.extent.end());
          }
        });
    transaction.removeBlobs(log.id(), Blob.Key.FIRST, made.extent.end().key());
    log.files.removeThrough(transaction, log.start()); // Retention may have overtaken it.
  }
}
