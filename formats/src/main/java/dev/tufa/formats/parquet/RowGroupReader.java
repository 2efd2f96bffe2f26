package dev.tufa.formats.parquet;

import dev.tufa.formats.rows.BatchReader;
import dev.tufa.formats.rows.Need;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Reads the needed columns of the row groups that can matter, as the types of a schema. */
final class RowGroupReader implements BatchReader {
  private final Path path;
  private final FileChannel file;
  private final Footer footer;
  private final Schema schema;
  private final int[] fields;
  private final DataType[] types;
  private final Need need;
  private final @Nullable ColumnSource[] sources;
  private int groupsBegun;
  private long rowsLeft;
  private long rowsBefore;

  /** {@code fields} has the file's field for each column, or -1 for one that stays NULL. */
  RowGroupReader(
      Path path, FileChannel file, Footer footer, Schema schema, int[] fields, Need need) {
    this.path = path;
    this.file = file;
    this.footer = footer;
    this.schema = schema;
    this.fields = fields;
    this.need = need;
    sources = new ColumnSource[fields.length];
    types = new DataType[fields.length];
    for (int i = 0; i < fields.length; i++) {
      types[i] = fields[i] < 0 ? schema.type(i) : footer.typeOf(fields[i]);
      if (types[i].isNumeric() && schema.type(i).isTime()) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            ("The column '%s' holds numbers, which could be times in any unit. INSERT from read_parquet, and"
                    + " convert them with timestamp_seconds or timestamp_millis.")
                .formatted(schema.column(i).name()));
      }
    }
  }

  @Override
  public @Nullable Batch next() {
    try {
      while (rowsLeft <= 0) {
        if (groupsBegun == footer.groups.size()) {
          return null;
        }
        begin(footer.groups.get(groupsBegun++));
      }
      int count = (int) Math.min(rowsLeft, Batch.PREFERRED_ROWS);
      Vector[] columns = new Vector[fields.length];
      Arrays.setAll(columns, column -> read(column, count));
      rowsLeft -= count;
      rowsBefore += count;
      return new Batch(columns, count);
    } catch (RuntimeException e) {
      throw ParquetFile.fault(path, e);
    }
  }

  private void begin(RowGroup group) {
    if (group.num_rows == 0
        || !IntStream.range(0, fields.length).allMatch(column -> mayMatch(column, group))) {
      rowsBefore += group.num_rows;
      return;
    }
    rowsLeft = group.num_rows;
    for (int i = 0; i < fields.length; i++) {
      int field = fields[i];
      sources[i] =
          field < 0
              ? null
              : new ColumnSource(
                  file,
                  footer.fields.get(field),
                  types[i],
                  footer.chunksOf(field, group),
                  rowsLeft);
    }
  }

  private boolean mayMatch(int column, RowGroup group) {
    int field = fields[column];
    return field < 0
        || !footer.fields.get(field).isLeaf()
        || !types[column].equals(schema.type(column))
        || Extremes.mayMatch(
            footer.fields.get(field).element(),
            footer.chunksOf(field, group).get(0).meta_data.statistics,
            need,
            column);
  }

  private Vector read(int column, int count) {
    DataType type = schema.type(column);
    ColumnSource source = sources[column];
    if (source == null) {
      return Vector.ofNulls(type, count);
    }
    Vector values = source.next(count);
    if (types[column].equals(type)) {
      return values;
    }
    Vector converted = Vector.of(type, count);
    for (int row = 0; row < count; row++) {
      try {
        converted.set(row, Values.store(type, Values.toJava(types[column], values.get(row))));
      } catch (TufaException e) {
        throw new TufaException(
            e.code(),
            "Row %d, column '%s': %s"
                .formatted(rowsBefore + row + 1, schema.column(column).name(), e.getMessage()),
            e);
      }
    }
    return converted;
  }

  @Override
  public double progress() {
    return (double) rowsBefore
        / Math.max(1, footer.groups.stream().mapToLong(group -> group.num_rows).sum());
  }

  @Override
  public void close() {
    ParquetFile.close(path, file);
  }
}
