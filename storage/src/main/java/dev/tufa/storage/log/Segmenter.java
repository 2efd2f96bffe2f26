package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns appended batches into segments of bounded size, and moves a log's head past them. */
final class Segmenter {
  private static final long MAX_BYTES = 8 << 20;
  private static final long OBJECT_BYTES = 48;

  final Layout layout;
  private final Schema schema;
  private final int timeColumn;

  // Successive batches often share a dictionary. Only its growth is theirs.
  private final @Nullable Dictionary[] dictionaries;
  private final long[] dictionaryBytes;

  Segmenter(Layout layout) {
    this.layout = layout;
    schema = layout.schema();
    timeColumn = layout.timeColumn();
    dictionaries = new Dictionary[schema.size()];
    dictionaryBytes = new long[schema.size()];
  }

  Segmenter(Schema schema, int timeColumn) {
    this(Layout.first(schema, timeColumn));
  }

  /** Returns the head that follows the rows. */
  Head cut(Head head, long clock, Batch rows, @Nullable Signal signal, Consumer<Segment> segments) {
    long bytes = bytes(rows);
    long pieces =
        Math.max(
            (rows.size() - 1) / Batch.PREFERRED_ROWS + 1,
            Math.min(rows.size(), bytes / MAX_BYTES + 1));
    if (pieces <= 1) {
      return add(head, clock, rows, signal, bytes, segments);
    }
    for (long piece = 0; piece < pieces; piece++) {
      int from = (int) (rows.size() * piece / pieces);
      int to = (int) (rows.size() * (piece + 1) / pieces);
      Batch part = Segment.slice(rows, from, to);
      head = add(head, clock, part, piece == 0 ? signal : null, bytes / pieces, segments);
    }
    return head;
  }

  private Head add(
      Head head,
      long clock,
      Batch rows,
      @Nullable Signal signal,
      long bytes,
      Consumer<Segment> segments) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    boolean ordered = head.ordered();
    int size = rows.size();
    if (timeColumn >= 0 && size > 0) {
      LongVector times = rows.longs(timeColumn);
      if (times.ascends(size)) {
        min = times.values[0];
        max = times.values[size - 1];
        ordered &= min >= head.lastTime();
      } else {
        ordered = false;
        for (int row = 0; row < size; row++) {
          if (!times.isNull(row)) {
            min = Math.min(min, times.values[row]);
            max = Math.max(max, times.values[row]);
          }
        }
      }
    }
    LogPosition end = new LogPosition(head.end().offset() + size, clock);
    segments.accept(
        new Segment(new Extent(head.end(), end, min, max, bytes), layout, rows, signal));
    return new Head(
        end, Math.max(head.lastTime(), max), ordered, head.bytes() + bytes, head.cause());
  }

  long bytes(Batch rows) {
    long bytes = 0;
    for (int i = 0; i < schema.size(); i++) {
      Vector column = rows.column(i);
      if (column instanceof TextVector text) {
        bytes += (long) Integer.BYTES * rows.size() + newTextBytes(i, text.dictionary, rows.size());
      } else if (column instanceof ObjectVector) {
        for (int row = 0; row < rows.size(); row++) {
          bytes += objectBytes(column.get(row));
        }
      } else {
        bytes += (long) Long.BYTES * rows.size();
      }
    }
    return bytes;
  }

  private long newTextBytes(int column, Dictionary dictionary, int rows) {
    long total = dictionary.memoryBytes();
    long added =
        dictionary == dictionaries[column]
            ? total - dictionaryBytes[column]
            : Math.min(total, total * (rows + 1L) / dictionary.size());
    dictionaries[column] = dictionary;
    dictionaryBytes[column] = total;
    return added;
  }

  private static long objectBytes(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return OBJECT_BYTES + items.stream().mapToLong(Segmenter::objectBytes).sum();
    }
    if (value instanceof String text) {
      return OBJECT_BYTES + text.length();
    }
    return OBJECT_BYTES + (value instanceof byte[] bytes ? bytes.length : 0);
  }
}
