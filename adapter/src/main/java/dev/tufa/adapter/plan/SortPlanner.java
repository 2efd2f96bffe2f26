package dev.tufa.adapter.plan;

import dev.tufa.streaming.window.SortKey;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans ORDER BY, LIMIT and OFFSET. */
final class SortPlanner {
  private SortPlanner() {}

  static SortKey keyOf(RelFieldCollation key, int column) {
    boolean descending = key.direction.isDescending();
    return new SortKey(
        column,
        descending,
        key.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
            ? descending
            : key.nullDirection == RelFieldCollation.NullDirection.FIRST);
  }

  /** Null if the input is live and would have to be sorted. */
  static @Nullable Plan plan(Sort sort, Plan input, Outer outer, PlanShapes shapes) {
    List<SortKey> keys =
        sort.getCollation().getFieldCollations().stream()
            .map(key -> keyOf(key, key.getFieldIndex()))
            .toList();
    boolean limits = sort.offset != null || sort.fetch != null;
    if (limits && outer.domain() != null) {
      Plan kept = firstOfEach(sort, input, keys, outer, shapes);
      return keys.isEmpty() ? kept : new Plan.Sort(kept, keys, null, null);
    }
    Plan plan = input;
    if (!keys.isEmpty()
        && (keys.get(0).descending()
            || Lineage.of(plan, keys.get(0).column())
                .filter(from -> from.isOffset() && from.exact() && !from.gated())
                .isEmpty())) {
      if (shapes.live) {
        return null;
      }
      plan = new Plan.Sort(plan, keys, sort.offset, sort.fetch);
    }
    return limits ? new Plan.Limit(plan, sort.offset, sort.fetch) : plan;
  }

  /** In a correlated subquery, the limits hold for each outer row. */
  private static Plan firstOfEach(
      Sort sort, Plan input, List<SortKey> keys, Outer outer, PlanShapes shapes) {
    int width = input.schema().size();
    Plan numbered = PlanShapes.numbered(input, Util.range(width - outer.width(), width), keys);
    RexBuilder builder = shapes.builder;
    RexNode place = shapes.column(numbered, width);
    List<RexNode> terms = new ArrayList<>();
    if (sort.offset != null) {
      terms.add(builder.makeCall(SqlStdOperatorTable.GREATER_THAN, place, sort.offset));
      place = builder.makeCall(SqlStdOperatorTable.MINUS, place, sort.offset);
    }
    if (sort.fetch != null) {
      terms.add(builder.makeCall(SqlStdOperatorTable.LESS_THAN_OR_EQUAL, place, sort.fetch));
    }
    return shapes.project(new Joins(shapes).where(numbered, terms), shapes.columns(input));
  }
}
