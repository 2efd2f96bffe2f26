package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A term of a join, as {@code right <kind> left + shift}. Each value is over the columns of its own
 * side, and both are longs or both are doubles.
 *
 * @param shift the constant intervals that were written, in milliseconds
 */
record Comparison(RexNode left, RexNode right, SqlKind kind, long shift) {
  /** Sums of intervals up to this cannot overflow, with each other or with a date. */
  private static final long LONGEST_INTERVAL = Long.MAX_VALUE >> 16;

  /** Null for a term of another shape. It numbers the left side's columns first. */
  static @Nullable Comparison of(RexNode term, int leftWidth, RexBuilder builder) {
    if (!term.isA(PlanShapes.BOUNDING) || !Purity.isPure(term)) {
      return null;
    }
    List<RexNode> sides = ((RexCall) term).getOperands();
    TimeSum difference = new TimeSum();
    boolean isOfTimes =
        difference.add(sides.get(0), 1)
            && difference.add(sides.get(1), -1)
            && difference.added.size() == 1
            && difference.subtracted.size() == 1;
    long shift = isOfTimes ? -difference.millis : 0;
    if (isOfTimes) {
      sides = List.of(difference.added.get(0), difference.subtracted.get(0));
    }
    List<RexNode> values = JoinTerms.leftAndRight(sides, leftWidth, builder);
    DataType.Storage storage =
        values == null ? null : SqlTypes.of(values.get(0).getType()).storage();
    if (values == null
        || (storage != DataType.Storage.LONG && storage != DataType.Storage.DOUBLE)) {
      return null;
    }
    Comparison written =
        new Comparison(
            values.get(0), RexUtil.shift(values.get(1), -leftWidth), term.getKind(), shift);
    return JoinTerms.isRight(sides.get(0), leftWidth)
        ? written
        : new Comparison(written.left, written.right, written.kind.reverse(), -shift);
  }

  /** The same, with the sides the other way round. */
  Comparison mirrored() {
    return new Comparison(/* left= */ right, /* right= */ left, kind.reverse(), -shift);
  }

  boolean boundsFromBelow() {
    return Program.FROM_BELOW.contains(kind);
  }

  boolean boundsFromAbove() {
    return Program.FROM_BELOW.contains(kind.reverse());
  }

  /** From the left value to the furthest right one that passes, in steps of their type. */
  long reach() {
    return shift + (kind == SqlKind.GREATER_THAN ? 1 : kind == SqlKind.LESS_THAN ? -1 : 0);
  }

  /** Timestamps and constant intervals, added and subtracted. */
  private static final class TimeSum {
    final List<RexNode> added = new ArrayList<>();
    final List<RexNode> subtracted = new ArrayList<>();
    long millis;

    /** Says whether the expression is such a sum. */
    boolean add(RexNode node, int sign) {
      if (node instanceof RexLiteral literal
          && isFixedInterval(node)
          && SqlTypes.valueOf(literal) instanceof Long length) {
        millis += sign * length;
        return Math.abs(length) < LONGEST_INTERVAL;
      } else if (node.isA(SqlKind.MINUS_PREFIX)) {
        return add(((RexCall) node).getOperands().get(0), -sign);
      } else if ((node.isA(SqlKind.PLUS) || node.isA(SqlKind.MINUS))
          && node instanceof RexCall call
          && (isTimestamp(call) || isFixedInterval(call))
          && call.getOperands().stream()
              .allMatch(each -> isTimestamp(each) || isFixedInterval(each))) {
        return add(call.getOperands().get(0), sign)
            && add(call.getOperands().get(1), call.isA(SqlKind.PLUS) ? sign : -sign);
      }
      (sign > 0 ? added : subtracted).add(node);
      return isTimestamp(node);
    }

    private static boolean isTimestamp(RexNode node) {
      return SqlTypeUtil.isTimestamp(node.getType());
    }

    private static boolean isFixedInterval(RexNode node) {
      return SqlTypeName.DAY_INTERVAL_TYPES.contains(node.getType().getSqlTypeName());
    }
  }
}
