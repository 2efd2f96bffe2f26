package dev.tufa.adapter.plan;

import dev.tufa.streaming.join.JoinKind;
import org.apache.calcite.plan.RelOptUtil;

/** Guesses how many rows a plan gives, from how many are stored now. It decides no result. */
final class Sizes {
  private static final double KEPT_BY_EQUALITY = 0.1;
  private static final double KEPT_BY_OTHER_TERM = 0.4;
  private static final double GROUPS_PER_ROW = 0.1;
  private static final double LIMITED_ROWS = 100;

  private Sizes() {}

  static double rows(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return (double) scan.stream().log().endOffset() - scan.stream().log().startOffset();
    } else if (plan instanceof Plan.Rows rows) {
      return (double) rows.size().getAsLong();
    } else if (plan instanceof Plan.Join join) {
      double left = rows(join.left());
      return join.kind() == JoinKind.MARK
          ? left
          : join.keys().isEmpty() ? left * rows(join.right()) : Math.max(left, rows(join.right()));
    }
    double input = plan.inputs().stream().mapToDouble(Sizes::rows).sum();
    if (plan instanceof Plan.Filter filter) {
      return RelOptUtil.conjunctions(filter.condition()).stream()
          .mapToDouble(term -> JoinTerms.isEquality(term) ? KEPT_BY_EQUALITY : KEPT_BY_OTHER_TERM)
          .reduce(input, (rows, share) -> rows * share);
    } else if (plan instanceof Plan.Group group && group.keys().isEmpty()) {
      return 1;
    } else if (plan instanceof Plan.Group || plan instanceof Plan.HopGroup) {
      return input * GROUPS_PER_ROW;
    }
    return plan instanceof Plan.Limit ? Math.min(input, LIMITED_ROWS) : input;
  }
}
