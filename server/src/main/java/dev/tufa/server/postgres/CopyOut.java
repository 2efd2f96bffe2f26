package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tufa.server.postgres.value.Escapes;
import dev.tufa.server.postgres.value.ValueWriter;
import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;

/** Sends a query's rows as COPY's data, a message for each. */
final class CopyOut implements Rows.Taker {
  private final Outbox out;
  private final CopyFormat format;
  private final byte[] nullText;
  private final ValueWriter[] writers;

  /** By byte, whether a value that has it needs quotes or escapes. */
  private final boolean[] special = new boolean[256];

  private CopyOut(Outbox out, Schema columns, CopyFormat format, ZoneId zone) {
    this.out = out;
    this.format = format;
    nullText = format.nullText().getBytes(UTF_8);
    writers = new ValueWriter[columns.size()];
    Arrays.setAll(writers, i -> new ValueWriter(columns.type(i), false, zone));
    (format.isCsv() ? "\r\n" + (char) format.quote() : "\\\b\f\n\r\t\13")
        .chars()
        .forEach(c -> special[c] = true);
    special[format.delimiter()] = true;
  }

  static long run(Client client, EngineStatement query, CopyFormat format) throws IOException {
    if (query.columns().size() == 0) {
      throw new PgError(PgError.UNSUPPORTED, "COPY takes a query here.");
    }
    try (Rows rows = requireNonNull(query.run(List.of()).rows())) {
      Outbox out = client.out;
      Schema columns = rows.columns();
      ZoneId zone = client.settings.zone();
      Copy.announce(out, 'H', columns.size(), format);
      long count;
      if (format.isBinary()) {
        send(out, CopyFormat.SIGNATURE + "\0".repeat(8));
        count =
            rows.deliver(Long.MAX_VALUE, new RowMessages(out, 'd', columns, Formats.BINARY, zone));
        send(out, "\377\377");
      } else {
        CopyOut lines = new CopyOut(out, columns, format, zone);
        if (format.header()) {
          lines.writeHeader(columns.names());
        }
        count = rows.deliver(Long.MAX_VALUE, lines);
      }
      out.send('c');
      return count;
    }
  }

  private static void send(Outbox out, String bytes) {
    out.begin('d');
    out.add(bytes.getBytes(ISO_8859_1));
    out.end();
  }

  private void writeHeader(List<String> names) {
    out.begin('d');
    for (int i = 0; i < names.size(); i++) {
      int start = out.size();
      out.text(names.get(i));
      protect(start, false);
      out.int8(i + 1 < names.size() ? format.delimiter() : '\n');
    }
    out.end();
  }

  @Override
  public void take(Batch rows, int from, int to) throws IOException {
    for (int row = from; row < to; row++) {
      out.begin('d');
      for (int i = 0; i < writers.length; i++) {
        if (rows.column(i).isNull(row)) {
          out.add(nullText);
        } else {
          int start = out.size();
          writers[i].write(out, rows.column(i), row);
          protect(start, format.quotesAll());
        }
        out.int8(i + 1 < writers.length ? format.delimiter() : '\n');
      }
      out.end();
      if (out.isFull()) {
        out.flush();
      }
    }
  }

  /** Quotes or escapes the value that was just written, if it would not read back as itself. */
  private void protect(int start, boolean always) {
    byte[] bytes = out.array();
    int end = out.size();
    boolean needed =
        always
            || (format.isCsv()
                && (Arrays.equals(bytes, start, end, nullText, 0, nullText.length)
                    || (end - start == 2 && bytes[start] == '\\' && bytes[start + 1] == '.')));
    for (int at = start; at < end && !needed; at++) {
      needed = special[bytes[at] & 0xFF];
    }
    if (needed) {
      byte[] value = Arrays.copyOfRange(bytes, start, end);
      out.cutTo(start);
      if (format.isCsv()) {
        writeQuoted(value);
      } else {
        writeEscaped(value);
      }
    }
  }

  private void writeQuoted(byte[] value) {
    out.int8(format.quote());
    for (byte each : value) {
      if (each == format.quote() || each == format.escape()) {
        out.int8(format.escape());
      }
      out.int8(each);
    }
    out.int8(format.quote());
  }

  private void writeEscaped(byte[] value) {
    for (byte each : value) {
      if (special[each & 0xFF]) {
        out.int8('\\');
        out.int8(Escapes.letterFor(each));
      } else {
        out.int8(each);
      }
    }
  }
}
