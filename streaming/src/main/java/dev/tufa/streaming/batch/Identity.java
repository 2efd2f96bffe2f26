package dev.tufa.streaming.batch;

import java.nio.ByteBuffer;
import java.util.List;

/** Stored values as keys of maps and sets. */
public final class Identity {
  private Identity() {}

  /** A form whose {@code equals} holds of the values that GROUP BY puts together. */
  public static Object of(Object value) {
    if (value instanceof Double number && number == 0) {
      return 0.0;
    } else if (value instanceof List<?> items) {
      return items.stream().map(item -> item == null ? null : of(item)).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
