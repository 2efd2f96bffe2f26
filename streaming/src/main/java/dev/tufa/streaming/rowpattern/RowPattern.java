package dev.tufa.streaming.rowpattern;

import java.util.List;

/** A regular expression over rows, as the PATTERN of MATCH_RECOGNIZE gives it. */
public sealed interface RowPattern {
  /** One row that meets a variable's condition. */
  record Variable(int number) implements RowPattern {}

  record Sequence(List<RowPattern> parts) implements RowPattern {}

  /** An earlier option is preferred. */
  record Choice(List<RowPattern> options) implements RowPattern {}

  /** The parts in any order. Orders are preferred as they would stand in a dictionary. */
  record Permutation(List<RowPattern> parts) implements RowPattern {}

  /** Past the least number, a round that takes no row is the last. */
  record Repeat(RowPattern part, int least, int most, boolean isReluctant) implements RowPattern {
    public static final int UNBOUNDED = -1;
  }

  /** Rows that are matched, but not shown by ALL ROWS PER MATCH. */
  record Excluded(RowPattern part) implements RowPattern {}
}
