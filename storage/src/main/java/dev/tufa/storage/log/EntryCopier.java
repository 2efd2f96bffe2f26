package dev.tufa.storage.log;

import dev.tufa.storage.column.ColumnFileWriter;
import dev.tufa.storage.column.FileEntry;
import dev.tufa.streaming.batch.ValueCodec;
import org.jspecify.annotations.Nullable;

/** Writes a log's entries to a column file, which has one for each run of successive offsets. */
final class EntryCopier {
  private final ColumnFileWriter writer;
  private final boolean hasTimers;

  /** Marks the end of rows that are gone, unless a later entry does. */
  private @Nullable FileEntry end;

  /** Without timers, nothing depends on the clocks at which deleted rows came. */
  EntryCopier(ColumnFileWriter writer, boolean hasTimers) {
    this.writer = writer;
    this.hasTimers = hasTimers;
  }

  void add(LogEntry entry) {
    Signal signal = entry.signal();
    byte[] note = signal == null ? null : ValueCodec.toBytes(signal::write);
    end = null;
    int size = entry.rows().size();
    for (int from = 0, to; from < size; from = to, note = null) {
      to = entry.offsets() == null ? size : from + 1;
      while (to < size && entry.offsetOf(to) == entry.offsetOf(to - 1) + 1) {
        to++;
      }
      writer.add(
          new FileEntry(
              entry.offsetOf(from), entry.clock(), Segment.slice(entry.rows(), from, to), note));
    }
    if (size == 0 || entry.offsetOf(size - 1) + 1 < entry.endOffset()) {
      end = new FileEntry(entry.endOffset(), entry.clock(), entry.rows().head(0), note);
      if (hasTimers || note != null) {
        finish();
      }
    }
  }

  void finish() {
    if (end != null) {
      writer.add(end);
      end = null;
    }
  }
}
