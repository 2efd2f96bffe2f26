package dev.tufa.storage.column;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link FileScan} is to give. A column is a position in the schema, and the one after the
 * last is the offset.
 *
 * @param readings the columns of the result
 * @param toOffset exclusive
 * @param conditions a row is given only if it meets them all
 * @param leaders if present, rows that cannot be among them may be left out
 * @param summarises whether a run whose {@link Kind#VALUE} readings are constant may be given as
 *     one row, in the place of its first
 */
public record ScanRequest(
    List<Reading> readings,
    long fromOffset,
    long toOffset,
    List<Condition> conditions,
    @Nullable Leaders leaders,
    boolean summarises) {

  /** What is taken of the rows that one row of the result stands for. */
  public enum Kind {
    VALUE,
    MIN,
    MAX,
    /** The number that are not NULL. */
    COUNT
  }

  /** A column of the result. Extremes are of columns of longs or doubles. */
  public record Reading(int column, Kind kind) {}

  /** A test of one column, which NULL fails. */
  public sealed interface Condition {
    int column();
  }

  /** Both ends count. Doubles are in their {@code Sortable} form. */
  public record Between(int column, long low, long high) implements Condition {}

  /** Of a text column. */
  public record OneOf(int column, Set<String> texts) implements Condition {}

  /** An end of a column of longs or doubles. */
  public record Ranking(int column, boolean highest) {}

  /**
   * Of each key's rows that meet the conditions: those that fewer than {@code places} come strictly
   * before, in any of the rankings; and those that are NULL in one.
   *
   * @param keys columns of text or longs
   */
  public record Leaders(List<Integer> keys, List<Ranking> rankings, int places) {}
}
