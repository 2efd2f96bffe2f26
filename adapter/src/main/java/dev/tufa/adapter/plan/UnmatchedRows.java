package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.RuleFunctions;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** What becomes, further up an alert's plan, of the rows that a LEFT JOIN finds no match for. */
public final class UnmatchedRows {
  private final Plan.Lookup lookup;

  private UnmatchedRows(Plan.Lookup lookup) {
    this.lookup = lookup;
  }

  /** Whether they can never end an incident, as under {@code v > high}, which is NULL for them. */
  public static boolean cannotClear(Program alert, Plan.Lookup lookup) {
    Plan.Window state =
        (Plan.Window)
            alert.parts().stream()
                .filter(KeyPath::holdsAlertState)
                .reduce((inner, outer) -> outer)
                .orElse(null);
    if (state == null) {
      return false;
    }
    List<Argument> arguments = state.calls().get(0).call().arguments();
    List<Argument> conditions =
        arguments.stream().filter(each -> each.type().kind() == DataType.Kind.BOOLEAN).toList();
    Argument last = conditions.get(conditions.size() - 1);
    boolean clearsWhenTrue = conditions.size() > 1;
    return !last.isConstant()
        && new UnmatchedRows(lookup).isNever(clearsWhenTrue, state.input(), last.column());
  }

  private boolean isNever(boolean truth, Plan part, int column) {
    if (part instanceof Plan.Project project) {
      return isNever(truth, project.input(), project.items().get(column));
    } else if (part instanceof Plan.Union) {
      return part.inputs().stream().allMatch(arm -> isNever(truth, arm, column));
    } else if (part.equals(lookup)) {
      return column >= lookup.input().schema().size();
    } else if (part instanceof Plan.Stage stage) {
      int copied = Sections.inputColumn(stage, column);
      if (copied >= 0) {
        return isNever(truth, stage.input(), copied);
      }
      Call call = StateIds.callOf(stage, column);
      return call != null
          && !call.function().name().equals("count")
          && call.arguments().stream()
              .anyMatch(each -> !each.isConstant() && isNull(stage.input(), each.column()));
    }
    return false;
  }

  private boolean isNull(Plan part, int column) {
    return isNever(true, part, column) && isNever(false, part, column);
  }

  private boolean isNever(boolean truth, Plan input, RexNode expression) {
    if (expression instanceof RexInputRef column) {
      return isNever(truth, input, column.getIndex());
    } else if (expression instanceof RexCall call
        && (call.isA(SqlKind.AND) || call.isA(SqlKind.OR))) {
      Stream<RexNode> terms = call.getOperands().stream();
      return call.isA(SqlKind.AND) == truth
          ? terms.anyMatch(term -> isNever(truth, input, term))
          : terms.allMatch(term -> isNever(truth, input, term));
    }
    return new Strong() {
      @Override
      public boolean isNull(RexInputRef column) {
        return UnmatchedRows.this.isNull(input, column.getIndex());
      }

      @Override
      public boolean isNull(RexNode node) {
        return (node instanceof RexCall call && RuleFunctions.has(call.getOperator()))
            ? isNull(call.getOperands().get(0))
            : super.isNull(node);
      }
    }.isNull(expression);
  }
}
