package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins entries that follow one another into one. An operator pays for each key that it meets in a
 * batch, so where there are many keys, or rows were written a few at a time, larger batches are
 * several times faster. Not thread-safe.
 */
public final class EntryJoiner {
  private static final long MAX_BYTES = 8 << 20;

  private final Segmenter sizes;
  private final List<LogEntry> parts = new ArrayList<>();
  private Vector[] columns = {};
  private int size;
  private long bytes;

  public EntryJoiner(Schema schema) {
    sizes = new Segmenter(schema, -1);
  }

  /**
   * Joins an entry with those that follow it, until there are enough rows or bytes. The result is
   * lent until the next call.
   *
   * @param unused takes the entry that was read but does not go on at the same offset and clock
   */
  public LogEntry join(
      LogEntry first,
      int wantedRows,
      Supplier<@Nullable LogEntry> following,
      Consumer<LogEntry> unused) {
    LogEntry next = first;
    while (next != null && takes(next)) {
      parts.add(next);
      size += next.rows().size();
      if (size >= wantedRows) {
        return joined();
      }
      bytes += sizes.bytes(next.rows());
      next = bytes < MAX_BYTES ? following.get() : null;
    }
    if (next != null) {
      unused.accept(next);
    }
    return joined();
  }

  private boolean takes(LogEntry entry) {
    return parts.isEmpty()
        || (entry.firstOffset() == parts.get(parts.size() - 1).endOffset()
            && entry.clock() == parts.get(0).clock());
  }

  private LogEntry joined() {
    LogEntry first = parts.get(0);
    long end = parts.get(parts.size() - 1).endOffset();
    LogEntry joined =
        parts.size() == 1
            ? first
            : new LogEntry(
                first.firstOffset(),
                end,
                first.clock(),
                rows(first.rows()),
                end - first.firstOffset() == size ? null : offsets(),
                first.signal());
    parts.clear();
    size = 0;
    bytes = 0;
    return joined;
  }

  private long[] offsets() {
    return parts.stream()
        .flatMapToLong(part -> IntStream.range(0, part.rows().size()).mapToLong(part::offsetOf))
        .toArray();
  }

  private Batch rows(Batch first) {
    if (columns.length != first.width()) {
      columns = new Vector[first.width()];
      Arrays.setAll(columns, i -> first.column(i).blank());
    }
    for (int i = 0; i < columns.length; i++) {
      columns[i].reset(size);
      if (columns[i] instanceof TextVector text && sharesDictionary(i)) {
        text.borrow(first.texts(i).dictionary);
      }
      int at = 0;
      for (LogEntry part : parts) {
        columns[i].copy(part.rows().column(i), 0, at, part.rows().size());
        at += part.rows().size();
      }
    }
    return new Batch(columns, size);
  }

  private boolean sharesDictionary(int column) {
    Dictionary first = parts.get(0).rows().texts(column).dictionary;
    return parts.stream().allMatch(part -> part.rows().texts(column).dictionary == first);
  }
}
