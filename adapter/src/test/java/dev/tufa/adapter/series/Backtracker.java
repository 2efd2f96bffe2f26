package dev.tufa.adapter.series;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** MATCH_RECOGNIZE as the standard describes it: each way in turn, until one fits. */
final class Backtracker {
  record Row(int second, String key, Integer value) {}

  /** A variable's condition, as SQL and as a test of the rows taken so far. */
  record Condition(String sql, Predicate<Backtracker> test) {}

  /** A pattern, as SQL and as a search that calls {@code rest} after each way to match it. */
  record Shape(String sql, BiPredicate<Backtracker, BooleanSupplier> search) {
    static Shape variable(char name) {
      return new Shape("" + name, (at, rest) -> at.take(name, rest));
    }

    Shape then(Shape next) {
      return new Shape(
          "(" + sql + " " + next.sql + ")",
          (at, rest) -> search.test(at, () -> next.search.test(at, rest)));
    }

    Shape or(Shape other) {
      return new Shape(
          "(" + sql + " | " + other.sql + ")",
          (at, rest) -> search.test(at, rest) || other.search.test(at, rest));
    }

    Shape permuted(Shape other) {
      return new Shape(
          "PERMUTE(" + sql + ", " + other.sql + ")", then(other).or(other.then(this)).search);
    }

    Shape repeated(String quantifier, int least, int most, boolean isReluctant) {
      return new Shape(
          "(" + sql + quantifier + (isReluctant ? "?)" : ")"),
          (at, rest) -> repeat(at, least, most, isReluctant, rest));
    }

    private boolean repeat(
        Backtracker at, int least, int most, boolean isReluctant, BooleanSupplier rest) {
      if (least > 0) {
        return search.test(at, () -> repeat(at, least - 1, most - 1, isReluctant, rest));
      }
      int before = at.labels.length();
      BooleanSupplier again =
          () ->
              most > 0
                  && search.test(
                      at,
                      () ->
                          at.labels.length() == before
                              ? rest.getAsBoolean()
                              : repeat(at, 0, most - 1, isReluctant, rest));
      return isReluctant
          ? rest.getAsBoolean() || again.getAsBoolean()
          : again.getAsBoolean() || rest.getAsBoolean();
    }
  }

  /** Thrown where backtracking would take too long. */
  static final class GaveUp extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  final StringBuilder labels = new StringBuilder();
  private final List<Row> rows;
  private final Map<Character, Condition> conditions;
  private final int withinSeconds;
  private int start;
  private int tries;

  /** The rows are one key's, in order. */
  Backtracker(List<Row> rows, Map<Character, Condition> conditions, int withinSeconds) {
    this.rows = rows;
    this.conditions = conditions;
    this.withinSeconds = withinSeconds;
  }

  /** If there is a match from this row, {@link #labels} then has it. */
  boolean matches(Shape pattern, int first, boolean toEnd) {
    start = first;
    labels.setLength(0);
    return pattern.search.test(this, () -> !toEnd || start + labels.length() == rows.size());
  }

  private boolean take(char name, BooleanSupplier rest) {
    if (++tries > 300_000) {
      throw new GaveUp();
    }
    int row = start + labels.length();
    if (row == rows.size() || rows.get(row).second - rows.get(start).second > withinSeconds) {
      return false;
    }
    labels.append(name);
    if (conditions.get(name).test.test(this) && rest.getAsBoolean()) {
      return true;
    }
    labels.setLength(labels.length() - 1);
    return false;
  }

  /** The value so many rows before the last that was taken. */
  Integer back(int distance) {
    int row = start + labels.length() - 1 - distance;
    return row < 0 ? null : rows.get(row).value;
  }

  /** The values of these variables' rows, among the match's first {@code length}. */
  List<Integer> valuesOf(String names, int length) {
    return IntStream.range(0, length)
        .filter(i -> names.indexOf(labels.charAt(i)) >= 0)
        .mapToObj(i -> rows.get(start + i).value)
        .toList();
  }

  List<Integer> valuesOf(String names) {
    return valuesOf(names, labels.length());
  }

  static Integer first(List<Integer> values, int offset) {
    return offset >= 0 && offset < values.size() ? values.get(offset) : null;
  }

  static Integer last(List<Integer> values, int offset) {
    return first(values, values.size() - 1 - offset);
  }

  static Integer sum(List<Integer> values) {
    return values.stream().filter(Objects::nonNull).reduce(Integer::sum).orElse(null);
  }

  static boolean below(Integer low, Integer high) {
    return low != null && high != null && low < high;
  }
}
