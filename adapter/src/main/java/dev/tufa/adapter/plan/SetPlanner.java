package dev.tufa.adapter.plan;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.join.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/** Plans UNION, INTERSECT and EXCEPT as groups and joins. */
final class SetPlanner {
  private SetPlanner() {}

  /** The arms all have the same types. */
  static Plan plan(SetOp operation, List<Plan> arms, Schema schema, PlanShapes shapes) {
    if (operation.kind == SqlKind.UNION) {
      Plan all =
          new Plan.Union(
              arms.stream()
                  .flatMap(
                      arm ->
                          arm instanceof Plan.Union nested
                              ? nested.inputs().stream()
                              : Stream.of(arm))
                  .toList(),
              schema);
      return operation.all ? all : distinct(all, shapes);
    }
    Joins joins = new Joins(shapes);
    Plan rows = arms.get(0);
    for (Plan arm : Util.skip(arms)) {
      // With ALL, the nth copy of a row is matched if the other side has n.
      Plan left = operation.all ? numbered(rows) : distinct(rows, shapes);
      Plan right =
          operation.all
              ? shapes.group(arm, shapes.columns(arm), List.of(Map.entry("count", List.of())))
              : distinct(arm, shapes);
      int width = left.schema().size();
      List<RexNode> alike =
          new ArrayList<>(
              joins.alike(
                  shapes.columns(left).subList(0, rows.schema().size()),
                  shapes.columns(right),
                  width));
      if (operation.all) {
        alike.add(
            shapes.builder.makeCall(
                SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
                shapes.column(left, width - 1),
                RexUtil.shift(shapes.column(right, width - 1), width)));
      }
      Plan marked = joins.join(left, right, JoinKind.MARK, alike);
      rows =
          shapes.project(
              joins.keepMarked(marked, operation.kind == SqlKind.INTERSECT), shapes.columns(rows));
    }
    return rows;
  }

  private static Plan distinct(Plan rows, PlanShapes shapes) {
    return shapes.group(rows, shapes.columns(rows), List.of());
  }

  private static Plan numbered(Plan rows) {
    return PlanShapes.numbered(rows, Util.range(rows.schema().size()), List.of());
  }
}
