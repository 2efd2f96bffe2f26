package dev.tufa.adapter.catalog;

import com.google.common.collect.Collections2;
import com.google.common.collect.Iterables;
import dev.tufa.adapter.session.Result;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;

/** An object that takes rows from INSERT, COPY, an appender or a source. */
public interface Writable extends CatalogObject {
  Schema schema();

  /** The columns of the primary key, if there is one. */
  default List<Integer> key() {
    return List.of();
  }

  /** The column that a file's rows are ordered by, or -1. */
  default int timeColumn() {
    return -1;
  }

  /**
   * Stores all the rows or none. The batches never change, and may be walked more than once.
   *
   * @param warn whether to wait for the detectors, to learn if they found rows late
   */
  Result.Updated write(Iterable<Batch> batches, boolean warn);

  /** Refuses a NULL in a column that is NOT NULL. */
  static Batch checkNulls(Schema schema, Batch rows) {
    for (int column = 0; column < schema.size(); column++) {
      Vector values = rows.column(column);
      for (int row = 0;
          values.nulls != null && !schema.column(column).nullable() && row < rows.size();
          row++) {
        if (values.isNull(row)) {
          throw new TufaException(
              ErrorCode.INVALID_VALUE,
              "The column "
                  + schema.column(column).name()
                  + " cannot be NULL. Give it a value in every row.");
        }
      }
    }
    return rows;
  }

  /** Changes batches as they are walked. A collection stays one, which tells that it is at hand. */
  static Iterable<Batch> changed(Iterable<Batch> batches, UnaryOperator<Batch> change) {
    return batches instanceof Collection<Batch> all
        ? Collections2.transform(all, change::apply)
        : Iterables.transform(batches, change::apply);
  }
}
