package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Purity;
import dev.tufa.streaming.aggregate.SharedGroups;
import dev.tufa.streaming.join.JoinKind;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Tells whether the order of a part's rows can show in a query's result. */
final class RowOrderUse {
  private RowOrderUse() {}

  /** {@code parts} are all those of the query. */
  static boolean matters(Plan part, Set<Plan> parts) {
    List<Plan> readers = parts.stream().filter(other -> other.inputs().contains(part)).toList();
    return readers.isEmpty() || readers.stream().anyMatch(reader -> matters(part, reader, parts));
  }

  private static boolean matters(Plan part, Plan reader, Set<Plan> parts) {
    if (reader instanceof Plan.Group group) {
      return !SharedGroups.takeAnyOrder(group.calls())
          || (!group.keys().isEmpty() && matters(group, parts));
    } else if (reader instanceof Plan.Join join) {
      boolean onlyMarks = join.kind() == JoinKind.MARK && !join.left().equals(part);
      return join.isAsOf() || !isPure(join.condition()) || (!onlyMarks && matters(join, parts));
    }
    boolean passesRowsOn =
        reader instanceof Plan.Union
            || (reader instanceof Plan.Filter filter && isPure(filter.condition()))
            || (reader instanceof Plan.Project project
                && project.items().stream().allMatch(Purity::isPure));
    return !passesRowsOn || matters(reader, parts);
  }

  private static boolean isPure(@Nullable RexNode node) {
    return node == null || Purity.isPure(node);
  }
}
