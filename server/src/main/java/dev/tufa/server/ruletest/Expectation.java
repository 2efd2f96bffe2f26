package dev.tufa.server.ruletest;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlOrderBy;
import org.jspecify.annotations.Nullable;

/**
 * {@code EXPECT query RETURNS (value, ...), ...} or {@code RETURNS NOTHING}.
 *
 * @param rows the literals as they were written: text, numbers, booleans and nulls
 */
record Expectation(Fragment query, List<List<Literal>> rows) {
  private static final MathContext DOUBLE_DIGITS = new MathContext(10);
  private static final int MAX_ROWS_SHOWN = 20;

  /** A query's result, as stored values. */
  record Rows(Schema columns, List<@Nullable Object[]> values) {}

  record Literal(@Nullable Object value, SourceLocation position) {}

  static Expectation read(SqlReader reader) {
    reader.expect("EXPECT");
    Fragment query = reader.query();
    reader.expect("RETURNS");
    List<List<Literal>> rows =
        reader.accept("NOTHING")
            ? List.of()
            : reader.list(() -> reader.bracketed(() -> literal(reader)));
    reader.end();
    return new Expectation(query, rows);
  }

  private static Literal literal(SqlReader reader) {
    SourceLocation position = reader.position();
    if (reader.accept("NULL")) {
      return new Literal(null, position);
    } else if (reader.accept("TRUE")) {
      return new Literal(true, position);
    } else if (reader.accept("FALSE")) {
      return new Literal(false, position);
    } else if (reader.isAtNumber()) {
      return new Literal(reader.number(), position);
    } else if (reader.accept("TIMESTAMP")
        || reader.accept("DATE")
        || reader.accept("TIME")
        || reader.isAtString()) {
      return new Literal(reader.string(), position);
    }
    throw reader.expected("a number, quoted text, TRUE, FALSE or NULL");
  }

  /** Throws the difference, if there is one. */
  void check(Function<String, Rows> engine) {
    // With its line breaks kept, an error in the query has the line that it has in the statement.
    Rows result = engine.apply("\n".repeat(query.position().line() - 1) + query.text());
    Schema columns = result.columns;
    List<String> expected = rows.stream().map(row -> expectedRow(columns, row)).toList();
    List<String> found =
        result.values.stream()
            .map(row -> row(columns, i -> text(columns.type(i), row[i])))
            .toList();
    Multiset<String> missing =
        Multisets.difference(LinkedHashMultiset.create(expected), HashMultiset.create(found));
    Multiset<String> unexpected =
        Multisets.difference(LinkedHashMultiset.create(found), HashMultiset.create(expected));
    if (!missing.isEmpty() || !unexpected.isEmpty()) {
      throw failure(
          "The rows differ: %d expected, %d found, %d alike."
              .formatted(expected.size(), found.size(), found.size() - unexpected.size()),
          columns,
          listed("missing", missing) + listed("unexpected", unexpected));
    } else if (query.node() instanceof SqlOrderBy sorted
        && !sorted.orderList.isEmpty()
        && !found.equals(expected)) {
      int first = Arrays.mismatch(expected.toArray(), found.toArray());
      throw failure(
          "The rows are in another order, from row " + (first + 1) + " on.",
          columns,
          listed("expected", List.of(expected.get(first)))
              + listed("found", List.of(found.get(first))));
    }
  }

  private static TufaException failure(String summary, Schema columns, String rows) {
    return new TufaException(
        ErrorCode.INVALID_VALUE,
        summary + listed("", List.of(row(columns, columns.names()::get))) + rows);
  }

  private static String listed(String label, Collection<String> rows) {
    Stream<String> rest =
        rows.size() > MAX_ROWS_SHOWN
            ? Stream.of("and " + (rows.size() - MAX_ROWS_SHOWN) + " more")
            : Stream.empty();
    return Stream.concat(rows.stream().limit(MAX_ROWS_SHOWN), rest)
        .map(row -> "\n  %-10s  %s".formatted(label, row))
        .collect(joining());
  }

  private static String row(Schema columns, IntFunction<String> cell) {
    return IntStream.range(0, columns.size()).mapToObj(cell).collect(joining(", ", "(", ")"));
  }

  private static String expectedRow(Schema columns, List<Literal> row) {
    if (row.size() != columns.size()) {
      throw row.get(0)
          .position
          .error(
              ErrorCode.INVALID_QUERY,
              "This row must have one value for each of the query's columns: "
                  + String.join(", ", columns.names())
                  + ".");
    }
    return row(columns, i -> expectedText(columns.type(i), row.get(i)));
  }

  /** A value is read as its column's type only where that rounds nothing away. */
  private static String expectedText(DataType type, Literal literal) {
    Object value = literal.value;
    if (value instanceof BigDecimal number) {
      return numberText(type, number);
    } else if (value instanceof String text) {
      return switch (type.kind()) {
        case TIMESTAMP, DATE, TIME -> timeText(type, text, literal.position);
        default -> SqlText.string(text);
      };
    }
    return Ascii.toUpperCase(String.valueOf(value));
  }

  private static String timeText(DataType type, String text, SourceLocation position) {
    DataType exact = type.kind() == DataType.Kind.TIMESTAMP ? DataType.TIMESTAMP : type;
    try {
      return text(exact, Values.store(exact, text));
    } catch (TufaException e) {
      throw position.error(e.code(), e.getMessage());
    }
  }

  /** A stored value as the literal that would expect it. */
  private static String text(DataType type, @Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String text = Values.format(type, value);
    if (type.isNumeric() && !(value instanceof Double real && !Double.isFinite(real))) {
      return numberText(type, new BigDecimal(text));
    }
    return switch (type.kind()) {
      case BOOLEAN -> Ascii.toUpperCase(text);
      case TIMESTAMP, TIME -> SqlText.string(text.replaceFirst("\\.000$", ""));
      default -> SqlText.string(text);
    };
  }

  private static String numberText(DataType type, BigDecimal number) {
    BigDecimal shown =
        (type.kind() == DataType.Kind.DOUBLE ? number.round(DOUBLE_DIGITS) : number)
            .stripTrailingZeros();
    return Math.abs((long) shown.scale()) > 20 ? shown.toString() : shown.toPlainString();
  }
}
