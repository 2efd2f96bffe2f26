package dev.tufa.adapter.plan;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.join.JoinKind;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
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
      // With ALL, the nth copy of a row is matched by the nth copy on the other side.
      Plan left = operation.all ? numbered(rows) : distinct(rows, shapes);
      Plan right = operation.all ? numbered(arm) : distinct(arm, shapes);
      List<RexNode> alike =
          joins.alike(shapes.columns(left), shapes.columns(right), left.schema().size());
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
