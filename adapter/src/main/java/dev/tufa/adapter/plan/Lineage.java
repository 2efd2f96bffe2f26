package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Bucket;
import dev.tufa.adapter.expression.StepNumber;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/**
 * The stream column that a plan's column comes from, with the rows still in order of arrival.
 *
 * @param exact false if the column only rises and falls with the stream's, as a rounded time does
 * @param gated whether a {@link Plan.Gate} lies on the way
 */
record Lineage(Plan.Scan scan, int column, boolean exact, boolean gated) {
  static Optional<Lineage> of(Plan plan, int column) {
    if (plan instanceof Plan.Scan scan) {
      return Optional.of(new Lineage(scan, column, true, false));
    }
    if (plan instanceof Plan.Project project) {
      RexNode item = project.items().get(column);
      int source = risesWith(item);
      return source < 0
          ? Optional.empty()
          : of(project.input(), source)
              .map(
                  from ->
                      new Lineage(
                          from.scan,
                          from.column,
                          from.exact && item instanceof RexInputRef,
                          from.gated));
    }
    if (plan instanceof Plan.Aligned union) {
      return scans(union)
          .findFirst()
          .filter(scan -> column == union.timeColumn() && scan.stream().timeColumn() >= 0)
          .map(scan -> new Lineage(scan, scan.stream().timeColumn(), true, false));
    } else if (plan instanceof Plan.StreamJoin join) {
      int width = join.left().schema().size();
      Optional<Lineage> side =
          column < width
              ? of(join.left(), column)
              : join.kind().keepsLeft() ? Optional.empty() : of(join.right(), column - width);
      return side.filter(Lineage::isTime)
          .map(from -> new Lineage(from.scan, from.column, from.exact, false));
    }
    boolean keepsOrder =
        plan instanceof Plan.Filter
            || plan instanceof Plan.Window
            || plan instanceof Plan.Limit
            || plan instanceof Plan.Gate
            || plan instanceof Plan.Widening;
    if (!keepsOrder || column >= plan.inputs().get(0).schema().size()) {
      return Optional.empty();
    }
    return of(plan.inputs().get(0), column)
        .map(
            from ->
                new Lineage(
                    from.scan,
                    from.column,
                    from.exact && !(plan instanceof Plan.Widening && from.isOffset()),
                    from.gated || plan instanceof Plan.Gate));
  }

  /** The input column that an expression never falls against, or -1. */
  static int risesWith(RexNode node) {
    if (node instanceof RexInputRef column) {
      return column.getIndex();
    }
    if (Bucket.isOne(node)) {
      return risesWith(Bucket.time((RexCall) node));
    }
    boolean roundsTime =
        node instanceof RexCall call
            && (call.getOperator() instanceof StepNumber
                || (call.isA(SqlKind.FLOOR) && call.operandCount() == 2));
    return roundsTime ? risesWith(((RexCall) node).getOperands().get(0)) : -1;
  }

  boolean isOffset() {
    return scan.isOffset(column);
  }

  boolean isTime() {
    return scan.isTime(column);
  }

  /** The longest of those of the streams that a plan reads, or more if they wait for each other. */
  static long idleTimeoutMillis(Plan plan) {
    return scans(plan)
        .mapToLong(scan -> scan.stream().timing().idleTimeoutMillis())
        .reduce(Merges.leastIdleTimeout(plan), Math::max);
  }

  /** Every scan below a plan. */
  static Stream<Plan.Scan> scans(Plan plan) {
    return plan instanceof Plan.Scan scan
        ? Stream.of(scan)
        : plan.inputs().stream().flatMap(Lineage::scans);
  }
}
