package dev.tufa.adapter.plan;

import dev.tufa.adapter.analysis.Subquery;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Expression;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.expression.Series;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/** Plans a {@link Series} whose ends come from no row, so that it is made as it is read. */
final class SeriesPlanner {
  private SeriesPlanner() {}

  /** Null for any other UNNEST. */
  static @Nullable Plan plan(RelNode rel, RexBuilder builder) {
    if (!(rel instanceof Uncollect unnest
        && unnest.getInput() instanceof Project project
        && project.getInput() instanceof Values
        && project.getProjects().get(0) instanceof RexCall call
        && call.getOperator() instanceof Series
        && !RexUtil.containsCorrelation(call)
        && !Purity.hasCall(call, part -> part.getOperator() instanceof Subquery))) {
      return null;
    }
    List<Function<Bindings, @Nullable Object>> operands =
        call.getOperands().stream().map(operand -> Expression.constant(builder, operand)).toList();
    return new Plan.Rows(
        SqlTypes.schemaOf(rel.getRowType()),
        "generate_series",
        () -> Batch.PREFERRED_ROWS,
        Purity.isPure(call),
        execution -> {
          List<@Nullable Object> values = new ArrayList<>();
          operands.forEach(operand -> values.add(operand.apply(execution.bindings())));
          PrimitiveIterator.OfLong items = Series.items(call, values).iterator();
          return () -> next(items);
        });
  }

  private static @Nullable Batch next(PrimitiveIterator.OfLong items) {
    LongArrayList some = new LongArrayList();
    while (some.size() < Batch.PREFERRED_ROWS && items.hasNext()) {
      some.add(items.nextLong());
    }
    return some.isEmpty()
        ? null
        : new Batch(new Vector[] {new LongVector(some.elements())}, some.size());
  }
}
