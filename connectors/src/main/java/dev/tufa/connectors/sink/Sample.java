package dev.tufa.connectors.sink;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.time.KeyClock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The made-up row of {@code ALTER SINK name TEST}. */
public final class Sample {
  private static final Map<String, String> TEXTS =
      Map.of(
          "state", "RAISED",
          "details", "{}",
          "key_values", "{}",
          "message", "This is a test. Nothing is wrong.");

  private Sample() {}

  public static Batch of(Schema schema, long now) {
    BatchBuilder row = new BatchBuilder(schema);
    row.addRow(schema.columns().stream().map(column -> value(column, now)).toArray());
    return row.build();
  }

  private static @Nullable Object value(Column column, long now) {
    DataType type = column.type();
    if (column.name().equals("stream_name")) {
      return null; // There is no chart to link to.
    } else if (type.kind() == DataType.Kind.VARCHAR) {
      return TEXTS.getOrDefault(column.name(), "test");
    } else if (type.isTime()) {
      return Math.floorDiv(now, KeyClock.millisPerUnit(type));
    }
    return type.isNumeric() ? Values.store(type, 0) : null;
  }
}
