package dev.tufa.connectors.file;

import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.formats.text.Format;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;

/**
 * Appends rows to a file exactly once, without ever cutting it.
 *
 * <p>The progress notes where the delivered rows end in the file. Whatever lies beyond was written
 * just before a crash, or by someone else. A row's text is always the same, so comparing tells
 * which: our own bytes are not written again, and a torn line is completed.
 */
public final class FileDelivery implements Sink.Delivery {
  private final AppendOnlyFile file;
  private final RowWriter.Factory format;
  private final Schema schema;
  private final Progress progress;

  public FileDelivery(
      AppendOnlyFile file, RowWriter.Factory format, Schema schema, Progress progress) {
    this.file = file;
    this.format = format;
    this.schema = schema;
    this.progress = progress;
  }

  /**
   * Reads the options of the format, which is JSON unless the option or the file's name says CSV.
   */
  public static RowWriter.Factory format(Settings options, String path) {
    String name = path.toLowerCase(Locale.ROOT);
    if (name.endsWith(".gz")) {
      throw options.invalid("path", "a plain file, because a sink does not zip");
    }
    return RowWriter.factory(
        Format.of(options, name.endsWith(".csv") ? Format.CSV : Format.JSON), options);
  }

  @Override
  public void deliver(Batch rows) throws IOException {
    long length = file.length();
    long start = progress.note().isEmpty() ? -1 : Long.parseLong(progress.note());
    byte[] text = text(rows, start);
    int present = (int) Math.min(length - start, text.length);
    if (start < 0 || length < start || !holds(start, text, present)) {
      start = startAfresh(length);
      text = text(rows, start);
      present = 0;
    }
    if (present < text.length) {
      file.append(text, present, text.length - present);
    }
    progress.save(progress.offsetAfter(rows), Long.toString(start + text.length));
  }

  private boolean holds(long position, byte[] text, int count) throws IOException {
    if (count == 0) {
      return true;
    }
    byte[] found = file.read(position, count);
    return Arrays.equals(found, 0, found.length, text, 0, count);
  }

  /** Goes on at the end of a file that is new to us, or that was rotated or written to. */
  private long startAfresh(long length) throws IOException {
    long start = length;
    if (length > 0 && !holds(length - 1, new byte[] {'\n'}, 1)) {
      file.append(new byte[] {'\n'}, 0, 1);
      start++;
    }
    progress.save(progress.offset(), Long.toString(start));
    return start;
  }

  private byte[] text(Batch rows, long start) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    RowWriter writer = format.open(schema, text);
    if (start == 0) {
      writer.writeHeader();
    }
    writer.write(rows);
    writer.flush();
    return text.toByteArray();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
