package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.StepNumber;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Timing;
import java.util.List;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/** Turns the SILENCES table function into a {@link Plan.Silence}. */
final class SilencePlanner {
  private SilencePlanner() {}

  static Plan plan(Plan input, TableFunctionScan scan, PlanShapes shapes) {
    RexCall call = (RexCall) scan.getCall();
    List<RexNode> operands = call.getOperands();
    SourceLocation position = SourceLocation.of(call.getParserPosition());
    int time = columns(scan, operands.get(0)).get(0);
    List<Integer> keys = operands.size() > 2 ? columns(scan, operands.get(2)) : List.of();
    long limit = StepNumber.span(operands.get(1), position).millis();
    if (limit == 0) {
      throw position.error(ErrorCode.INVALID_PARAMETER, "The limit must be above zero.");
    }
    Lineage from = Lineage.of(input, time).filter(Lineage::isTime).orElse(null);
    if (from == null || from.scan().stream().timing().latenessMillis() == 0) {
      return new Plan.Silence(
          Gates.withoutWait(shapes.gated(input, keys, time)), keys, time, limit, 0);
    }
    // History is put in order as live rows are, so that both show the same gaps.
    Timing timing = from.scan().stream().timing();
    return new Plan.Silence(
        from.gated() ? input : new Plan.Gate(input, keys, time, timing, true, true),
        keys,
        time,
        limit,
        timing.latenessMillis() + Math.min(timing.idleTimeoutMillis(), Long.MAX_VALUE / 2));
  }

  /** Calcite resolves a descriptor's names in the function's output, not in its input. */
  static List<Integer> columns(TableFunctionScan scan, RexNode descriptor) {
    List<String> output = scan.getRowType().getFieldNames();
    List<String> input = scan.getInput(0).getRowType().getFieldNames();
    return ((RexCall) descriptor)
        .getOperands().stream()
            .map(column -> input.indexOf(output.get(((RexInputRef) column).getIndex())))
            .toList();
  }
}
