package dev.tufa.streaming.batch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Estimates the memory that values take. */
public final class Footprint {
  private static final int SAMPLES = 16;
  private static final int OBJECT_BYTES = 48;

  private Footprint() {}

  /** Of a column with so many rows, and its dictionary. Objects are judged by a sample. */
  public static long of(Vector column, int rows) {
    long flags = column.nulls == null ? 0 : column.nulls.length;
    if (column instanceof TextVector text) {
      return flags + 4L * text.capacity() + text.dictionary.memoryBytes();
    }
    long sampled = 0;
    for (int i = 0; column instanceof ObjectVector && rows > 0 && i < SAMPLES; i++) {
      sampled += of(column.get((int) ((long) rows * i / SAMPLES)));
    }
    return flags + 8L * column.capacity() + sampled * rows / SAMPLES;
  }

  /** Of one stored value, boxed. */
  public static long of(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return OBJECT_BYTES + (items.isEmpty() ? 0 : items.size() * (4 + of(items.get(0))));
    } else if (value instanceof String text) {
      return OBJECT_BYTES + (long) text.length();
    }
    return value instanceof byte[] bytes
        ? OBJECT_BYTES + (long) bytes.length
        : value == null ? 0 : OBJECT_BYTES;
  }
}
