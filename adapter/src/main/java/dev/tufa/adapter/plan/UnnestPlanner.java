package dev.tufa.adapter.plan;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/** Plans UNNEST. */
final class UnnestPlanner {
  private UnnestPlanner() {}

  /** The input's own columns are the arrays. */
  static Plan plan(Uncollect unnest, Plan input, Outer outer, PlanShapes shapes) {
    List<Integer> arrays = Util.range(input.schema().size() - outer.width());
    if (arrays.stream().anyMatch(i -> input.schema().type(i).kind() != DataType.Kind.ARRAY)) {
      throw new TufaException(ErrorCode.UNSUPPORTED, "UNNEST takes only arrays.");
    }
    Plan plan = new Plan.Unnest(input, arrays);
    List<RexNode> added = Util.skip(shapes.columns(plan), input.schema().size());
    List<RexNode> items = new ArrayList<>();
    for (RexNode item : unnest.withOrdinality ? added : Util.skipLast(added)) {
      if (item.getType().isStruct()) {
        Util.range(item.getType().getFieldCount())
            .forEach(field -> items.add(shapes.builder.makeFieldAccess(item, field)));
      } else {
        items.add(item);
      }
    }
    items.addAll(outer.columnsIn(input, shapes));
    return shapes.project(plan, items);
  }
}
