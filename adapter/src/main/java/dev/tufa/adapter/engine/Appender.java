package dev.tufa.adapter.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.catalog.Writable;
import dev.tufa.streaming.batch.RowFiller;
import dev.tufa.streaming.batch.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a stream without SQL. Rows are stored a batch at a time: when one is full, and at
 * {@link #flush()} and {@link #close()}. Not thread-safe; give each thread its own.
 *
 * <pre>{@code
 * try (Appender sensor = engine.appender("sensor")) {
 *   sensor.append(epochMillis).append("a").append(59.0).endRow();
 * }
 * }</pre>
 *
 * A value that its column cannot hold is an error that drops the row it is in, and no other.
 */
public final class Appender implements AutoCloseable {
  private final RowFiller rows;

  Appender(Writable target) {
    rows = new RowFiller(target.schema(), batch -> target.write(List.of(batch), false));
  }

  /** Sets the row's next column to a number, or to a time in milliseconds since 1970. */
  @CanIgnoreReturnValue
  public Appender append(long value) {
    rows.append(value);
    return this;
  }

  @CanIgnoreReturnValue
  public Appender append(double value) {
    rows.append(value);
    return this;
  }

  @CanIgnoreReturnValue
  public Appender append(@Nullable String value) {
    rows.append(value);
    return this;
  }

  /** Sets the row's next column to null, or to any value that {@link Values#store} takes. */
  @CanIgnoreReturnValue
  public Appender append(@Nullable Object value) {
    rows.append(value);
    return this;
  }

  public void endRow() {
    rows.endRow();
  }

  public void appendRow(@Nullable Object... values) {
    rows.appendRow(values);
  }

  /** Appends the rows of equally long arrays, one for each column. The arrays are copied. */
  public void appendColumns(Object... arrays) {
    rows.appendColumns(arrays);
  }

  /** Stores the rows so far. In a data folder they are on disk when this returns. */
  public void flush() {
    rows.flush();
  }

  @Override
  public void close() {
    rows.finish();
  }
}
