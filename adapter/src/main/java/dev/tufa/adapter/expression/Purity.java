package dev.tufa.adapter.expression;

import java.util.function.Predicate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;

/** Tells the expressions that may be run on any thread, and whose results may be remembered. */
public final class Purity {
  private Purity() {}

  /** Users' functions need not be safe across threads, nor give the same result twice. */
  public static boolean isPure(RexNode node) {
    return !hasCall(
        node,
        call ->
            !call.getOperator().isDeterministic()
                || (call.getOperator() instanceof SqlFunction function
                    && function.getFunctionType().isUserDefined()));
  }

  public static boolean hasCall(RexNode node, Predicate<RexCall> test) {
    if (node instanceof RexFieldAccess access) {
      return hasCall(access.getReferenceExpr(), test);
    }
    return node instanceof RexCall call
        && (test.test(call) || call.getOperands().stream().anyMatch(part -> hasCall(part, test)));
  }
}
