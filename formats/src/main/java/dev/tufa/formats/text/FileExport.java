package dev.tufa.formats.text;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes a result to a file, which is replaced only once the whole result is there. */
public final class FileExport {
  private FileExport() {}

  /**
   * Writes batches until the supplier gives null, zipped if the name ends in .gz.
   *
   * @return the number of rows
   */
  public static long write(
      Path path, Map<String, String> given, Schema schema, Supplier<@Nullable Batch> batches) {
    Settings options = new Settings(given);
    Format format = format(path, options);
    char delimiter = Format.extension(path.toString()).equals("tsv") ? '\t' : ',';
    RowWriter.Factory writers = RowWriter.factory(format, options, delimiter);
    boolean header = format == Format.CSV && options.flag("header", true);
    options.refuseUnread();
    Path partial =
        path.resolveSibling("." + path.getFileName() + "." + UUID.randomUUID() + ".part");
    long count = 0;
    try {
      try {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
          throw new IOException("it is a folder or a device, not a file");
        }
        try (OutputStream file = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW);
            OutputStream out =
                TextFile.isZipped(path) ? new GZIPOutputStream(file, 1 << 16) : file) {
          RowWriter writer = writers.open(schema, out);
          if (header) {
            writer.writeHeader();
          }
          for (Batch rows = batches.get(); rows != null; rows = batches.get()) {
            writer.write(rows);
            count += rows.size();
          }
          writer.flush();
        }
        Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      throw new TufaException(
          ErrorCode.FILE, "Cannot write '%s': %s.".formatted(path, TextFile.reason(e)), e);
    }
    return count;
  }

  private static Format format(Path path, Settings options) {
    String name = path.toString();
    String extension = Format.extension(name);
    boolean known = extension.matches("|csv|tsv|txt") || Format.ofName(name) == Format.JSON;
    Format.requireText(name);
    if (!known && options.find("format") == null) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "COPY knows no format for a .%s file. End the name in .csv, .tsv or .jsonl, or add the option format = 'csv' or 'json'."
              .formatted(extension));
    }
    return Format.of(options, Format.ofName(name));
  }
}
