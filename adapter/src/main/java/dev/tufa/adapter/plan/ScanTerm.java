package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Expression;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.storage.column.ScanRequest.Between;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.OneOf;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Sortable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * A term of a filter that column files can test: a column of a scan, compared with any of some
 * values that read no column. Only equality has more than one.
 */
record ScanTerm(
    int column,
    DataType.Storage storage,
    SqlKind comparison,
    List<Function<Bindings, @Nullable Object>> values) {
  private static final int MOST_LISTED = 1000;

  /** The parts of a condition, with each BETWEEN and IN list written out. */
  static List<RexNode> conjunctions(RexBuilder builder, RexNode condition) {
    List<RexNode> parts = new ArrayList<>();
    for (RexNode term : RelOptUtil.conjunctions(condition)) {
      boolean expands =
          term.isA(SqlKind.SEARCH)
              && ((RexCall) term).getOperands().get(1) instanceof RexLiteral list
              && requireNonNull(list.getValueAs(Sarg.class)).complexity() <= MOST_LISTED;
      parts.addAll(
          expands
              ? RelOptUtil.conjunctions(RexUtil.expandSearch(builder, null, term))
              : List.of(term));
    }
    return parts;
  }

  /**
   * Null if the files cannot test it.
   *
   * @param columns for each column that the term may read, the scan's, or -1
   */
  static @Nullable ScanTerm of(RexBuilder builder, RexNode term, int[] columns) {
    if (term.isA(SqlKind.OR)) {
      List<Function<Bindings, @Nullable Object>> values = new ArrayList<>();
      ScanTerm last = null;
      for (RexNode choice : RelOptUtil.disjunctions(term)) {
        ScanTerm next = choice.isA(SqlKind.EQUALS) ? of(builder, choice, columns) : null;
        if (next == null || (last != null && next.column != last.column)) {
          return null;
        }
        values.addAll(next.values);
        last = next;
      }
      return last == null ? null : new ScanTerm(last.column, last.storage, SqlKind.EQUALS, values);
    } else if (!term.isA(PlanShapes.BOUNDING)) {
      return null;
    }
    List<RexNode> sides = ((RexCall) term).getOperands();
    return sides.get(0) instanceof RexInputRef
        ? of(builder, sides.get(0), term.getKind(), sides.get(1), columns)
        : of(builder, sides.get(1), term.getKind().reverse(), sides.get(0), columns);
  }

  private static @Nullable ScanTerm of(
      RexBuilder builder, RexNode side, SqlKind comparison, RexNode value, int[] columns) {
    if (!(side instanceof RexInputRef column)
        || columns[column.getIndex()] < 0
        || !RelOptUtil.InputFinder.bits(value).isEmpty()) {
      return null;
    }
    DataType type = SqlTypes.of(side.getType());
    DataType other = SqlTypes.of(value.getType());
    boolean fits =
        switch (type.storage()) {
          case LONG -> type.isInteger() ? other.isInteger() : type.kind() == other.kind();
          case DOUBLE ->
              type.kind() == DataType.Kind.DOUBLE ? other.isNumeric() : type.kind() == other.kind();
          case TEXT -> comparison == SqlKind.EQUALS && type.kind() == other.kind();
          case OBJECT -> false;
        };
    return fits
        ? new ScanTerm(
            columns[column.getIndex()],
            type.storage(),
            comparison,
            List.of(Expression.constant(builder, value)))
        : null;
  }

  /** Whether the condition lets through just what the term does. A list of numbers is a range. */
  boolean isExact() {
    return values.size() == 1 || storage == DataType.Storage.TEXT;
  }

  /** Null if a value cannot be worked out, which is the filter's to report if a row reaches it. */
  @Nullable Condition bind(Bindings bindings) {
    Set<String> texts = new HashSet<>();
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    for (Function<Bindings, @Nullable Object> source : values) {
      Object value;
      try {
        value = source.apply(bindings);
      } catch (TufaException e) {
        return null;
      }
      if (value instanceof String text) {
        texts.add(text);
      } else if (value instanceof Number number) {
        Between range = rangeFor(number);
        low = Math.min(low, range.low());
        high = Math.max(high, range.high());
      }
    }
    return storage == DataType.Storage.TEXT
        ? new OneOf(column, texts)
        : new Between(column, low, high);
  }

  private Between rangeFor(Number value) {
    if (storage == DataType.Storage.LONG) {
      return rangeFor(value.longValue(), value.longValue(), Long.MIN_VALUE, Long.MAX_VALUE);
    }
    double real = value.doubleValue();
    return Double.isNaN(real)
        ? nothing()
        : rangeFor(
            Sortable.encode(real == 0 ? -0.0 : real),
            Sortable.encode(real == 0 ? 0.0 : real),
            Sortable.encode(Double.NEGATIVE_INFINITY),
            Sortable.encode(Double.POSITIVE_INFINITY));
  }

  /**
   * The value's forms are {@code first} to {@code last}, of those from {@code min} to {@code max}.
   */
  private Between rangeFor(long first, long last, long min, long max) {
    return switch (comparison) {
      case LESS_THAN -> first == min ? nothing() : new Between(column, min, first - 1);
      case LESS_THAN_OR_EQUAL -> new Between(column, min, last);
      case GREATER_THAN -> last == max ? nothing() : new Between(column, last + 1, max);
      case GREATER_THAN_OR_EQUAL -> new Between(column, first, max);
      default -> new Between(column, first, last);
    };
  }

  private Between nothing() {
    return new Between(column, Long.MAX_VALUE, Long.MIN_VALUE);
  }
}
