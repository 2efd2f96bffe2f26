package dev.tufa.adapter.expression;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.NullColumns;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Computes columns. A column that is only passed on costs nothing. */
public final class Projection implements Operator {
  /** An output column: an input column, or else an expression, or else unread and all NULL. */
  public record Item(DataType type, int column, @Nullable Expression expression) {
    public static Item of(RexBuilder builder, RexNode node, boolean isRead) {
      DataType type = SqlTypes.of(node.getType());
      return node instanceof RexInputRef column
          ? new Item(type, column.getIndex(), null)
          : new Item(type, -1, isRead ? Expression.value(builder, node) : null);
    }
  }

  private final List<Item> items;
  private final @Nullable Kernel[] kernels;
  private final Vector[] results;
  private final NullColumns unread = new NullColumns();

  public Projection(List<Item> items, Bindings bindings) {
    this.items = items;
    kernels =
        items.stream()
            .map(item -> item.expression == null ? null : item.expression.bind(bindings))
            .toArray(Kernel[]::new);
    results = items.stream().map(item -> Vector.of(item.type, 0)).toArray(Vector[]::new);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    for (int i = 0; i < results.length; i++) {
      Kernel kernel = kernels[i];
      if (kernel == null) {
        Item item = items.get(i);
        results[i] = item.column < 0 ? unread.of(item.type, rows.size()) : rows.column(item.column);
      } else if (rows.size() > 0) {
        results[i].reset(rows.size());
        kernel.compute(rows, results[i], step.problems());
      }
    }
    return rows.withColumns(results);
  }
}
