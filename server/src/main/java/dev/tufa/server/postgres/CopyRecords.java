package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tufa.server.http.Site;
import dev.tufa.server.postgres.value.Escapes;
import dev.tufa.server.postgres.value.ValueReader;
import dev.tufa.server.postgres.wire.Bytes;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Turns COPY's data into rows, wherever its messages happen to cut it. */
final class CopyRecords implements AutoCloseable {
  private static final int FREE_BYTES = 64 << 10;
  private static final int HEADER_BYTES = 19;

  final BatchBuilder rows;

  private final CopyFormat format;
  private final Site site;
  private final ValueReader[] readers;
  private final byte[] nullText;

  /** The start of a record whose end has not come. */
  private final Bytes pending = new Bytes();

  private int reservedBytes;

  /** How far the search for the end of a line has come, and what it found there. */
  private int searched;

  private boolean quoted;
  private long records;
  private int column;
  private boolean awaitsHeader;
  private boolean ended;

  CopyRecords(Schema columns, CopyFormat format, Site site) {
    this.format = format;
    this.site = site;
    rows = new BatchBuilder(columns);
    readers = new ValueReader[columns.size()];
    Arrays.setAll(readers, i -> new ValueReader(columns.type(i)));
    nullText = format.nullText().getBytes(UTF_8);
    awaitsHeader = format.header() || format.isBinary();
  }

  void add(ByteBuffer data) {
    int at = pending.extend(data.remaining());
    data.get(pending.array(), at, data.remaining());
    byte[] bytes = pending.array();
    int size = pending.size();
    int used;
    try {
      used = format.isBinary() ? readTuples(bytes, size) : readLines(bytes, size);
    } catch (PgError | TufaException e) {
      throw new PgError(
          e instanceof PgError known ? known.state() : PgError.INVALID_TEXT,
          "COPY stored nothing. Record %d%s: %s"
              .formatted(
                  records + 1,
                  column < readers.length ? ", column " + rows.schema().column(column).name() : "",
                  e.getMessage()));
    }
    if (used > 0) {
      System.arraycopy(bytes, used, bytes, 0, size - used);
      pending.cutTo(size - used);
    }
    if (pending.size() > site.limits().requestBytes()) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED,
          "A record is over the limit of %d bytes.".formatted(site.limits().requestBytes()));
    } else if (pending.size() - FREE_BYTES > reservedBytes) {
      site.reserveRequestBytes(pending.size() - reservedBytes);
      reservedBytes = pending.size();
    }
  }

  void finish() {
    if (pending.size() > 0 && !format.isBinary()) {
      add(ByteBuffer.wrap(new byte[] {'\n'}));
    }
    if (pending.size() > 0) {
      throw malformed("COPY stored nothing. The data ends within a record.");
    }
  }

  private static PgError malformed(String message) {
    return new PgError("22P04", message);
  }

  /** Gives how many bytes were whole lines. */
  private int readLines(byte[] bytes, int size) {
    boolean csv = format.isCsv();
    byte quote = csv ? format.quote() : (byte) '\n';
    byte escape = !csv ? (byte) '\\' : format.escape() == quote ? (byte) '\n' : format.escape();
    int start = 0;
    int at = searched;
    for (; at < size; at++) {
      byte each = bytes[at];
      if (each == '\n') {
        if (!quoted) {
          readLine(bytes, start, at > start && bytes[at - 1] == '\r' ? at - 1 : at);
          start = at + 1;
        }
      } else if (each == quote) {
        quoted = !quoted;
      } else if (each == escape && (quoted || !csv)) {
        at++;
      }
    }
    searched = at - start;
    return start;
  }

  private void readLine(byte[] bytes, int from, int to) {
    column = readers.length;
    if (ended) {
      throw malformed("There is data after the line that ends it.");
    } else if (to - from == 2 && bytes[from] == '\\' && bytes[from + 1] == '.') {
      ended = true;
    } else if (awaitsHeader) {
      awaitsHeader = false;
    } else {
      int at = from;
      for (column = 0; column < readers.length; column++) {
        if (at > to) {
          throw malformed("The value is missing.");
        }
        at = 1 + (format.isCsv() ? readCsvField(bytes, at, to) : readTextField(bytes, at, to));
      }
      if (at <= to) {
        throw malformed("There are more than %d values.".formatted(readers.length));
      }
      rows.endRow();
    }
    records++;
  }

  /** Gives where the field ends. */
  private int readTextField(byte[] bytes, int from, int to) {
    byte delimiter = format.delimiter();
    boolean escaped = false;
    int end = from;
    for (; end < to && bytes[end] != delimiter; end++) {
      if (bytes[end] == '\\' && end + 1 < to) {
        escaped = true;
        end++;
      }
    }
    if (isNull(bytes, from, end)) {
      rows.set(column, null);
    } else {
      set(bytes, from, escaped ? Escapes.undo(bytes, from, end, false) : end);
    }
    return end;
  }

  /** Takes out the quotes in place. */
  private int readCsvField(byte[] bytes, int from, int to) {
    byte delimiter = format.delimiter();
    byte quote = format.quote();
    int end = from;
    while (end < to && bytes[end] != delimiter && bytes[end] != quote) {
      end++;
    }
    int kept = end;
    for (boolean inQuotes = false; end < to && (inQuotes || bytes[end] != delimiter); end++) {
      if (inQuotes
          && bytes[end] == format.escape()
          && end + 1 < to
          && (bytes[end + 1] == quote || bytes[end + 1] == format.escape())) {
        bytes[kept++] = bytes[++end];
      } else if (bytes[end] == quote) {
        inQuotes = !inQuotes;
      } else {
        bytes[kept++] = bytes[end];
      }
    }
    if (kept == end && isNull(bytes, from, end)) {
      rows.set(column, null);
    } else {
      set(bytes, from, kept);
    }
    return end;
  }

  private boolean isNull(byte[] bytes, int from, int to) {
    return to - from == nullText.length
        && Arrays.equals(bytes, from, to, nullText, 0, nullText.length);
  }

  private void set(byte[] bytes, int from, int to) {
    readers[column].readInto(rows, column, bytes, from, to, format.isBinary());
  }

  /** Gives how many bytes were whole tuples. */
  private int readTuples(byte[] data, int size) {
    ByteBuffer bytes = ByteBuffer.wrap(data, 0, size);
    column = readers.length;
    int at = 0;
    if (awaitsHeader) {
      if (bytes.limit() < HEADER_BYTES) {
        return 0;
      } else if (!new String(data, 0, HEADER_BYTES, ISO_8859_1)
          .equals(CopyFormat.SIGNATURE + "\0".repeat(8))) {
        throw malformed("The data does not start as the binary format does.");
      }
      awaitsHeader = false;
      at = HEADER_BYTES;
    }
    for (int end = tupleEnd(bytes, at); end > 0; at = end, end = tupleEnd(bytes, at)) {
      for (int field = at + 2; !ended && field < end; ) {
        column = column == readers.length ? 0 : column;
        int length = bytes.getInt(field);
        field += 4 + Math.max(length, 0);
        if (length < 0) {
          rows.set(column, null);
        } else {
          set(data, field - length, field);
        }
        column++;
      }
      if (!ended) {
        rows.endRow();
        records++;
      }
    }
    return at;
  }

  /** Where the tuple or the trailer at {@code from} ends, or -1 if not all of it has come. */
  private int tupleEnd(ByteBuffer bytes, int from) {
    if (from + 2 > bytes.limit()) {
      return -1;
    }
    int count = bytes.getShort(from);
    if (ended || (count != -1 && count != readers.length)) {
      throw malformed("Expected %d values, or the end.".formatted(ended ? 0 : readers.length));
    }
    ended = count == -1;
    long end = from + 2L;
    for (int i = 0; i < count && end <= bytes.limit(); i++) {
      end += 4L + (end + 4 > bytes.limit() ? 0 : Math.max(bytes.getInt((int) end), 0));
    }
    return end > bytes.limit() ? -1 : (int) end;
  }

  @Override
  public void close() {
    site.releaseRequestBytes(reservedBytes);
  }
}
