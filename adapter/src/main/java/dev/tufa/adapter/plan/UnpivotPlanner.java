package dev.tufa.adapter.plan;

import dev.tufa.adapter.type.SqlTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Finds UNPIVOT in what Calcite makes of it: a cross join to the labels, and a CASE of each. */
final class UnpivotPlanner {
  private UnpivotPlanner() {}

  /** Null for a projection of another shape. */
  static @Nullable Plan plan(Project project, Function<RelNode, Plan> planner, PlanShapes shapes) {
    if (!(project.getInput() instanceof Join join)
        || join.getJoinType() != JoinRelType.INNER
        || !join.getCondition().isAlwaysTrue()
        || !(join.getRight() instanceof Values labels)
        || labels.getTuples().isEmpty()) {
      return null;
    }
    int width = join.getLeft().getRowType().getFieldCount();
    List<RexNode> cases =
        project.getProjects().stream().filter(item -> !isColumn(item)).distinct().toList();
    if (cases.isEmpty() || !cases.stream().allMatch(item -> picksByLabel(item, labels, width))) {
      return null;
    }

    Plan input = planner.apply(join.getLeft());
    PlanShapes.Extension extension = shapes.new Extension(input);
    List<List<Integer>> stacks = new ArrayList<>();
    for (RexNode item : cases) {
      List<Integer> columns = new ArrayList<>();
      for (int label = 0; label < labels.getTuples().size(); label++) {
        RexNode value = ((RexCall) item).getOperands().get(2 * label + 1);
        boolean fits = SqlTypes.of(value.getType()).equals(SqlTypes.of(item.getType()));
        columns.add(
            extension.columnOf(fits ? value : shapes.builder.makeCast(item.getType(), value)));
      }
      stacks.add(List.copyOf(columns));
    }
    Plan extended = extension.on(input);
    Plan unpivot =
        new Plan.Unpivot(
            extended, Planner.rowsOf(labels), SqlTypes.schemaOf(labels.getRowType()), stacks);
    int firstStack = unpivot.schema().size() - cases.size();
    return shapes.project(
        unpivot,
        project.getProjects().stream()
            .map(
                item ->
                    isColumn(item)
                        ? RexUtil.shift(item, width, extended.schema().size() - width)
                        : shapes.column(unpivot, firstStack + cases.indexOf(item)))
            .toList());
  }

  private static boolean isColumn(RexNode item) {
    return item instanceof RexInputRef;
  }

  /** Whether it is a CASE whose nth branch is a value of the row, taken just for the nth label. */
  private static boolean picksByLabel(RexNode item, Values labels, int width) {
    List<? extends List<RexLiteral>> tuples = labels.getTuples();
    if (!item.isA(SqlKind.CASE)
        || ((RexCall) item).operandCount() != 2 * tuples.size() + 1
        || tuples.stream().distinct().count() < tuples.size()) {
      return false;
    }
    List<RexNode> operands = ((RexCall) item).getOperands();
    for (int label = 0; label < tuples.size(); label++) {
      RexNode value = operands.get(2 * label + 1);
      RexNode bare = value.isA(SqlKind.CAST) ? RexUtil.removeCast(value) : value;
      if (!(bare instanceof RexInputRef column && column.getIndex() < width)
          || !names(operands.get(2 * label), tuples.get(label), width)) {
        return false;
      }
    }
    return true;
  }

  private static boolean names(RexNode condition, List<RexLiteral> label, int width) {
    List<RexNode> terms = RelOptUtil.conjunctions(condition);
    boolean names = terms.size() == label.size();
    for (int i = 0; names && i < terms.size(); i++) {
      names =
          terms.get(i).isA(SqlKind.EQUALS)
              && terms.get(i) instanceof RexCall equal
              && equal.getOperands().get(0) instanceof RexInputRef column
              && column.getIndex() == width + i
              && equal.getOperands().get(1) instanceof RexLiteral literal
              && !literal.isNull()
              && Objects.equals(SqlTypes.valueOf(literal), SqlTypes.valueOf(label.get(i)));
    }
    return names;
  }
}
