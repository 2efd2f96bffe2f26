package dev.tufa.connectors.sink;

import dev.tufa.formats.text.RowWriter;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;

/** Makes one message of each row, without a line end. Not thread-safe. */
public final class RowBytes {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final RowWriter writer;

  public RowBytes(RowWriter.Factory format, Schema schema) throws IOException {
    writer = format.open(schema, bytes);
  }

  public byte[] of(Batch rows, int row) throws IOException {
    bytes.reset();
    writer.writeRow(rows, row);
    writer.flush();
    return Arrays.copyOf(bytes.toByteArray(), bytes.size() - 1);
  }
}
