package dev.tufa.adapter.rule;

import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** Refuses what a new rule says and would then not act on. */
public final class IdleClauses {
  private final FunctionTable functions;
  private boolean hasAggregate;

  private IdleClauses(FunctionTable functions) {
    this.functions = functions;
  }

  /** {@code needsAggregate} is for an alert's WINDOW, which is easily mistaken for FOR. */
  public static void check(Creation creation, List<Fragment> metrics, boolean needsAggregate) {
    if (creation.restoring()) {
      return;
    }
    IdleClauses clauses = new IdleClauses(creation.scope().functions());
    metrics.forEach(metric -> clauses.visit(metric.node()));
    if (needsAggregate && !clauses.hasAggregate) {
      throw metrics
          .get(0)
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "WINDOW is for aggregates such as avg(x), and this alert has none. For a condition that must last, write FOR after it.");
    }
  }

  private void visit(@Nullable SqlNode node) {
    if (node instanceof SqlNodeList list) {
      list.forEach(this::visit);
    } else if (node instanceof SqlCall call) {
      MetricCall function = MetricCall.of(call, functions).orElse(null);
      if (call.getFunctionQuantifier() != null && (function == null || isMoving(call))) {
        throw SourceLocation.of(call)
            .error(
                ErrorCode.INVALID_QUERY,
                call.getOperator().getName() + " takes no DISTINCT or ALL.");
      } else if (call.getKind() == SqlKind.OVER && isMoving(call.operand(0))) {
        throw SourceLocation.of(call)
            .error(
                ErrorCode.INVALID_QUERY,
                "A moving function has its own frame. Leave out OVER, or use a plain aggregate.");
      }
      hasAggregate |= function != null && function.kind() == MetricCall.Kind.AGGREGATE;
      (function == null ? call.getOperandList() : function.arguments()).forEach(this::visit);
    }
  }

  private boolean isMoving(SqlNode node) {
    return MetricCall.of(node, functions)
        .filter(call -> call.kind() == MetricCall.Kind.MOVING)
        .isPresent();
  }
}
