package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Purity;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;

/** Tells the plans that give the same rows however often one execution runs them. */
final class Repeatable {
  private Repeatable() {}

  /** The plan, for reading several times. */
  static Plan of(Plan plan) {
    return is(plan) ? plan : new Plan.Kept(plan);
  }

  static boolean is(Plan plan) {
    if (plan instanceof Plan.Kept) {
      return true;
    } else if (plan instanceof Plan.Rows rows) {
      return rows.isRepeatable();
    }
    return expressionsOf(plan).allMatch(Purity::isPure)
        && plan.inputs().stream().allMatch(Repeatable::is);
  }

  private static Stream<RexNode> expressionsOf(Plan part) {
    if (part instanceof Plan.Project project) {
      return project.items().stream();
    } else if (part instanceof Plan.Filter filter) {
      return Stream.of(filter.condition());
    }
    return part instanceof Plan.Joining join ? Stream.ofNullable(join.condition()) : Stream.of();
  }
}
