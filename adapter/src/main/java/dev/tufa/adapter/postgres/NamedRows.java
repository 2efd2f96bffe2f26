package dev.tufa.adapter.postgres;

import com.google.common.base.Splitter;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import org.jspecify.annotations.Nullable;

/** Builds the rows of a wide table from the few columns that have something to say. */
final class NamedRows {
  private final BatchBuilder rows;
  private final Schema columns;

  NamedRows(Schema columns) {
    this.columns = columns;
    rows = new BatchBuilder(columns);
  }

  /**
   * {@code names} are separated by spaces. Other columns are NULL, or if they cannot be, 0 or
   * false.
   */
  void add(String names, @Nullable Object... values) {
    for (int i = 0; i < columns.size(); i++) {
      rows.set(i, columns.column(i).nullable() ? null : Values.store(columns.type(i), 0));
    }
    int given = 0;
    for (String name : Splitter.on(' ').split(names)) {
      int column = columns.indexOf(name);
      rows.set(column, Values.store(columns.type(column), values[given++]));
    }
    rows.endRow();
  }

  Batch build() {
    return rows.build();
  }
}
