package dev.tufa.formats.parquet;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.formats.rows.FileFaults;
import dev.tufa.formats.rows.Need;
import dev.tufa.formats.rows.RowFile;
import dev.tufa.formats.text.ColumnNames;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A Parquet file to read. Apache Parquet's library decodes the values; the pages are fetched here,
 * because its own file reader needs Hadoop.
 */
public final class ParquetFile implements RowFile {
  private final Path path;
  private final boolean allowMissing;

  public ParquetFile(Path path, Settings options) {
    this.path = path;
    allowMissing = options.flag("allow_missing_columns", false);
  }

  /** A column of a type that Tufa lacks is a VARCHAR, which fails when it is read. */
  @Override
  public Schema inferSchema() {
    try (FileChannel file = open()) {
      List<Column> columns = new ArrayList<>();
      Footer footer = Footer.read(file);
      for (String name : footer.names()) {
        DataType type;
        try {
          type = footer.typeOf(columns.size());
        } catch (TufaException lacking) {
          type = DataType.VARCHAR;
        }
        columns.add(new Column(name, type));
      }
      return new Schema(columns);
    } catch (IOException | RuntimeException e) {
      throw fault(path, e);
    }
  }

  @Override
  public boolean isBlank(String column) {
    return false;
  }

  @Override
  public BatchReader read(Schema schema, Need need) {
    FileChannel file = open();
    try {
      Footer footer = Footer.read(file);
      List<String> names = footer.names();
      int[] fields =
          schema.names().stream().mapToInt(name -> ColumnNames.find(name, names)).toArray();
      for (int i = 0; i < fields.length; i++) {
        if (fields[i] < 0 && !allowMissing) {
          throw FileFaults.noColumn(schema.column(i).name(), names);
        }
        fields[i] = need.reads(i) ? fields[i] : -1;
      }
      return new RowGroupReader(path, file, footer, schema, fields, need);
    } catch (IOException | RuntimeException e) {
      close(path, file);
      throw fault(path, e);
    }
  }

  private FileChannel open() {
    try {
      FileFaults.requirePlain(path);
      return FileChannel.open(path);
    } catch (IOException e) {
      throw FileFaults.cannot("read", path, e);
    }
  }

  static void close(Path path, FileChannel file) {
    try {
      file.close();
    } catch (IOException e) {
      throw FileFaults.cannot("read", path, e);
    }
  }

  /** The library reports bytes that make no sense by whatever exception they happen to cause. */
  static TufaException fault(Path path, Exception e) {
    if (e instanceof TufaException known) {
      return known.code() == ErrorCode.FILE ? known : FileFaults.in(path, known);
    }
    String cause = Throwables.getRootCause(e).getMessage();
    return FileFaults.in(
        path,
        new TufaException(
            ErrorCode.DAMAGED_DATA,
            "The Parquet file is damaged: %s."
                .formatted(Ascii.truncate(Objects.toString(cause, "it is cut short"), 200, "...")),
            e));
  }
}
