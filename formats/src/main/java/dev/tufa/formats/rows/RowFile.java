package dev.tufa.formats.rows;

import dev.tufa.streaming.batch.Schema;

/** A file of rows, in any format. Its errors name the file and the cause. */
public interface RowFile {
  /** The columns, each with a type that holds all its values. */
  Schema inferSchema();

  /** Whether an inferred column has no value, so that its type says nothing. */
  boolean isBlank(String column);

  /**
   * The rows in the file's order, as a schema's columns. These are found by name, or by position in
   * a file without a header. The file's other columns are passed over.
   */
  BatchReader read(Schema schema, Need need);
}
