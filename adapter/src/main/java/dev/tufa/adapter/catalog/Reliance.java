package dev.tufa.adapter.catalog;

/** How the objects of a kind fare when something that they read or fill is changed in place. */
public enum Reliance {
  /** They hold nothing, and always mean what their text means now. */
  TEXT,

  /** They go on reading the columns that they were made with, and need those that they name. */
  NAMED_COLUMNS,

  /**
   * They pass on all the columns that they were made with, so they are replaced when one is dropped
   * or widened.
   */
  WHOLE_ROWS,

  /**
   * They send the columns that they were made with, under those names, to a target that expects
   * them.
   */
  FIRST_COLUMNS,

  /** They are opened again to take every change. */
  LATEST_COLUMNS
}
