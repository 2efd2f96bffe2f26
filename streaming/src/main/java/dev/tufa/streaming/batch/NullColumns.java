package dev.tufa.streaming.batch;

import java.util.EnumMap;
import java.util.Map;

/** Columns of nothing but NULL, which are made once and never written to. Not thread-safe. */
public final class NullColumns {
  private final Map<DataType.Storage, Vector> made = new EnumMap<>(DataType.Storage.class);

  public Vector of(DataType type, int rows) {
    Vector vector = made.get(type.storage());
    if (vector == null || vector.capacity() < rows) {
      vector = Vector.ofNulls(type, rows + rows / 2);
      made.put(type.storage(), vector);
    }
    return vector;
  }
}
