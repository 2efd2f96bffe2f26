package dev.tufa.client.driver;

import dev.tufa.client.link.BatchSender;
import dev.tufa.jdbc.backend.Backend;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowFiller;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a server's stream without SQL, and sends them while the next ones are appended.
 * They are stored, in order, by the time {@link #flush()} or {@link #close()} returns. Not
 * thread-safe.
 *
 * <pre>{@code
 * try (RemoteAppender sensor = RemoteAppender.open(connection, "sensor")) {
 *   sensor.append(epochMillis).append("a").append(59.0).endRow();
 * }
 * }</pre>
 *
 * A value that its column cannot hold is an error that drops the row it is in, and no other.
 */
@SuppressWarnings("CanIgnoreReturnValueSuggester") // The driver's jar brings no annotations.
public final class RemoteAppender implements AutoCloseable {
  /** Keeps a request of long texts within the server's limit. */
  private static final long MAX_BATCH_BYTES = 4 << 20;

  private final BatchSender sender;
  private final RowFiller rows;
  private final int rowBytes;
  private long bytes;

  private RemoteAppender(Backend backend, String stream) {
    String name = '"' + stream.replace("\"", "\"\"") + '"';
    Schema schema = backend.describe("SELECT * FROM " + name).columns();
    String insert =
        "INSERT INTO %s VALUES (%s)"
            .formatted(name, String.join(", ", Collections.nCopies(schema.size(), "?")));
    backend.describe(insert);
    sender = new BatchSender(backend, insert, schema);
    rows = new RowFiller(schema, this::send);
    rowBytes = Long.BYTES * schema.size();
  }

  /** {@code connection} is one of Tufa's driver, or a pool's wrapper around one. */
  public static RemoteAppender open(Connection connection, String stream) throws SQLException {
    try {
      return new RemoteAppender(connection.unwrap(Backend.class), stream);
    } catch (TufaException e) {
      throw Errors.toSql(e);
    }
  }

  private void send(Batch batch) {
    sender.add(batch, bytes);
    bytes = 0;
  }

  /** Sets the row's next column to a number, or to a time in milliseconds since 1970. */
  public RemoteAppender append(long value) throws SQLException {
    return fill(() -> rows.append(value));
  }

  public RemoteAppender append(double value) throws SQLException {
    return fill(() -> rows.append(value));
  }

  public RemoteAppender append(@Nullable String value) throws SQLException {
    bytes += value == null ? 0 : value.length();
    return fill(() -> rows.append(value));
  }

  /** Takes null, a number, text, a Boolean, a {@code java.time} value, bytes or a List. */
  public RemoteAppender append(@Nullable Object value) throws SQLException {
    bytes += bytesOf(value);
    return fill(() -> rows.append(value));
  }

  private static long bytesOf(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return items.stream().mapToLong(item -> Long.BYTES + bytesOf(item)).sum();
    }
    return value instanceof byte[] raw
        ? raw.length
        : value instanceof String text ? text.length() : 0;
  }

  public void endRow() throws SQLException {
    fill(rows::endRow);
    bytes += rowBytes;
    if (bytes > MAX_BATCH_BYTES) {
      fill(rows::flush);
    }
  }

  public void appendRow(@Nullable Object... values) throws SQLException {
    for (Object value : values) {
      append(value);
    }
    endRow();
  }

  /** Returns when the rows so far are stored. */
  public void flush() throws SQLException {
    fill(rows::flush).fill(sender::await);
  }

  /** How many of the first rows the server is known to have stored. */
  public long storedRows() {
    return sender.storedRows();
  }

  @Override
  public void close() throws SQLException {
    try {
      fill(rows::finish);
    } finally {
      fill(sender::await);
    }
  }

  private RemoteAppender fill(Runnable step) throws SQLException {
    try {
      step.run();
      return this;
    } catch (TufaException e) {
      throw Errors.toSql(e);
    }
  }
}
