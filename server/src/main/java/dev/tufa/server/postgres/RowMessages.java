package dev.tufa.server.postgres;

import dev.tufa.server.postgres.value.ValueWriter;
import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;

/** Sends each row as a message of its values, each after its length. */
final class RowMessages implements Rows.Taker {
  private final Outbox out;
  private final char type;
  private final ValueWriter[] writers;

  RowMessages(Outbox out, char type, Schema columns, Formats formats, ZoneId zone) {
    this.out = out;
    this.type = type;
    writers = new ValueWriter[columns.size()];
    Arrays.setAll(writers, i -> new ValueWriter(columns.type(i), formats.isBinary(i), zone));
  }

  @Override
  public void take(Batch rows, int from, int to) throws IOException {
    for (int row = from; row < to; row++) {
      out.begin(type);
      out.int16(writers.length);
      for (int i = 0; i < writers.length; i++) {
        writers[i].writeCounted(out, rows.column(i), row);
      }
      out.end();
      if (out.isFull()) {
        out.flush();
      }
    }
  }
}
