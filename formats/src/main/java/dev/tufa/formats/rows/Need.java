package dev.tufa.formats.rows;

/**
 * What a query needs of a file. A reader may give more. Columns are those of the reader's schema.
 */
public interface Need {
  Need ALL = new Need() {};

  /** If not, the column may be given as NULL. */
  default boolean reads(int column) {
    return true;
  }

  /**
   * If not, rows whose values in a column all lie between these, or are NULL or NaN, may be left
   * out. The ends are in their stored form.
   */
  default boolean mayMatch(int column, Object least, Object greatest) {
    return true;
  }
}
