package dev.tufa.streaming.rowpattern;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.Call;
import org.jspecify.annotations.Nullable;

/**
 * A value that is read from a match, or from the part of it so far.
 *
 * @param variables a bit for each variable whose rows count
 * @param offset how many of those rows FIRST and LAST pass over
 * @param column the input column that FIRST, LAST and CURRENT read
 * @param isFinal whether it sees the whole match, even at an earlier row of it
 */
public record MatchTerm(
    Kind kind,
    DataType type,
    long variables,
    int offset,
    int column,
    @Nullable Call aggregate,
    boolean isFinal) {
  public static final long ALL_VARIABLES = -1;

  /** What is read. */
  public enum Kind {
    FIRST,
    LAST,
    AGGREGATE,
    CLASSIFIER,
    MATCH_NUMBER,
    /** A column of the row at hand, which for an empty match is the row at which it was found. */
    CURRENT
  }

  public static MatchTerm current(DataType type, int column) {
    return new MatchTerm(Kind.CURRENT, type, ALL_VARIABLES, 0, column, null, false);
  }

  boolean counts(int variable) {
    return (variables >>> variable & 1) != 0;
  }
}
