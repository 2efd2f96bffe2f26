package dev.tufa.formats.text;

import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;

/** Turns records into rows of a schema. Not thread-safe. */
final class RowDecoder {
  private final ColumnDecoder[] columns;

  RowDecoder(ColumnDecoder[] columns) {
    this.columns = columns;
  }

  /** Column {@code i} comes from field {@code fields[i]}. */
  RowDecoder(Schema schema, int[] fields, Dialect dialect) {
    this(new ColumnDecoder[schema.size()]);
    Arrays.setAll(columns, i -> new ColumnDecoder(schema.column(i), i, fields[i], dialect));
  }

  /** Adds one row, or throws and adds nothing. */
  void decode(Cells cells, BatchBuilder rows) {
    try {
      for (ColumnDecoder column : columns) {
        column.decode(cells, rows);
      }
    } catch (TufaException e) {
      rows.abandonRow();
      throw e;
    }
    rows.endRow();
  }
}
