package dev.tufa.adapter.analysis;

import dev.tufa.adapter.expression.Purity;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSpecialOperator;

/**
 * The operator of one subquery in an expression. Its call's operands are the values that it tests,
 * if any, and then the values of the outer query that it names. Inside {@link #rel} those are
 * {@link Parameter}s, so a subquery moves with its expression like any other call.
 */
public final class Subquery extends SqlSpecialOperator {
  private static final AtomicLong NUMBERS = new AtomicLong();

  /** What is asked of the rows. */
  public enum Form {
    VALUE,
    ARRAY,
    EXISTS,
    UNIQUE,
    ANY,
    ALL
  }

  public final RelNode rel;
  public final Form form;

  /** Of ANY and ALL. */
  public final SqlKind comparison;

  /** Stand for the last operands, in their order. */
  public final List<RexNode> parameters;

  Subquery(RelNode rel, Form form, SqlKind comparison, List<RexNode> parameters) {
    // Operators are equal if their names are.
    super("subquery" + NUMBERS.incrementAndGet(), SqlKind.OTHER);
    this.rel = rel;
    this.form = form;
    this.comparison = comparison;
    this.parameters = parameters;
  }

  public static boolean isIn(RexNode node) {
    return Purity.hasCall(node, call -> call.getOperator() instanceof Subquery);
  }

  /** The operator of a call without operands, which is a value of the outer query. */
  public static final class Parameter extends SqlSpecialOperator {
    Parameter(int index) {
      super("outer" + index, SqlKind.OTHER);
    }

    /** Calcite would take the call for a constant otherwise. */
    @Override
    public boolean isDynamicFunction() {
      return true;
    }
  }
}
