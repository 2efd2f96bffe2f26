package dev.tufa.streaming.rowpattern;

import java.util.List;

/**
 * What MATCH_RECOGNIZE says of the rows to find, and of how to go on.
 *
 * @param variables their names, by number
 * @param fromStart whether a match must begin with its key's first row; {@code toEnd} likewise
 * @param withinMillis how much later than its first row a match's last may be, or {@link #NO_LIMIT}
 * @param skipVariables a bit for each variable that the skip may go to
 */
public record MatchClauses(
    RowPattern pattern,
    List<String> variables,
    boolean fromStart,
    boolean toEnd,
    long withinMillis,
    Skip skip,
    long skipVariables,
    boolean showsAllRows) {
  public static final int MAX_VARIABLES = Long.SIZE;
  public static final long NO_LIMIT = -1;

  /** Where the search goes on after a match. */
  public enum Skip {
    PAST_LAST_ROW,
    TO_NEXT_ROW,
    TO_FIRST,
    TO_LAST
  }

  public boolean isTimed() {
    return withinMillis != NO_LIMIT;
  }
}
