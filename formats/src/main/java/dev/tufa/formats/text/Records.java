package dev.tufa.formats.text;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of a file, one at a time. */
interface Records {
  /** The next record, lent until the next call, or null at the end. */
  @Nullable Cells next() throws IOException;

  /** The record last given. */
  Cells current();

  /** The line of the record last asked for. */
  long line();

  /** The fields' names. They are those met so far. */
  List<String> names();
}
