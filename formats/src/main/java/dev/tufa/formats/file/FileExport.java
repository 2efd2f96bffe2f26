package dev.tufa.formats.file;

import dev.tufa.formats.parquet.ParquetWriter;
import dev.tufa.formats.rows.FileFaults;
import dev.tufa.formats.text.Format;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes a result to a file, which is replaced only once the whole result is there. */
public final class FileExport {
  private interface Content {
    void write(OutputStream out, Supplier<@Nullable Batch> batches) throws IOException;
  }

  private FileExport() {}

  /**
   * Writes batches until the supplier gives null, zipped if the name ends in .gz.
   *
   * @return the number of rows
   */
  public static long write(
      Path path, Map<String, String> given, Schema schema, Supplier<@Nullable Batch> batches) {
    Settings options = new Settings(given);
    FileFormat format = format(path, options);
    Content content =
        format == FileFormat.PARQUET
            ? new ParquetWriter(schema, options)::write
            : text(path, format.text(), schema, options);
    options.refuseUnread();
    Path partial =
        path.resolveSibling("." + path.getFileName() + "." + UUID.randomUUID() + ".part");
    AtomicLong count = new AtomicLong();
    try {
      try {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
          throw new IOException("it is a folder or a device, not a file");
        }
        try (OutputStream file = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW);
            OutputStream out =
                Format.isZipped(path)
                    ? new GZIPOutputStream(file, 1 << 16)
                    : new BufferedOutputStream(file)) {
          content.write(
              out,
              () -> {
                Batch rows = batches.get();
                count.addAndGet(rows == null ? 0 : rows.size());
                return rows;
              });
        }
        Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      throw FileFaults.cannot("write", path, e);
    }
    return count.get();
  }

  private static Content text(Path path, Format format, Schema schema, Settings options) {
    char delimiter = Format.extension(path.toString()).equals("tsv") ? '\t' : ',';
    RowWriter.Factory writers = RowWriter.factory(format, options, delimiter);
    boolean header = format == Format.CSV && options.flag("header", true);
    return (out, batches) -> {
      RowWriter writer = writers.open(schema, out);
      if (header) {
        writer.writeHeader();
      }
      for (Batch rows = batches.get(); rows != null; rows = batches.get()) {
        writer.write(rows);
      }
      writer.flush();
    };
  }

  private static FileFormat format(Path path, Settings options) {
    String extension = Format.extension(path.toString());
    FileFormat named = FileFormat.ofName(path);
    FileFormat format = FileFormat.of(options, named);
    boolean known = named != FileFormat.CSV || extension.matches("csv|tsv|txt");
    if (named != FileFormat.PARQUET) {
      Format.requireText(path.toString());
    }
    if ((known || Format.isZipped(path))
        && (format == FileFormat.PARQUET) != (named == FileFormat.PARQUET)) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The name '%s' promises another format than %s.".formatted(path.getFileName(), format));
    }
    if (!known && !extension.isEmpty() && options.find("format") == null) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "COPY knows no format for a .%s file. End the name in .csv, .tsv, .jsonl or .parquet, or add the option format."
              .formatted(extension));
    }
    return format;
  }
}
