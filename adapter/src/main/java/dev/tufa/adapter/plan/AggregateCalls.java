package dev.tufa.adapter.plan;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.JsonAggregate;
import dev.tufa.adapter.function.UserAggregate;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Functions;
import dev.tufa.streaming.window.Arranged;
import dev.tufa.streaming.window.SortKey;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns Calcite's calls of aggregates into the engine's. */
final class AggregateCalls {
  private final PlanShapes shapes;
  private final PlanShapes.Extension extension;
  private final List<RexNode> columns;

  /** {@code columns} are what the calls' numbers stand for, over the extension's input. */
  AggregateCalls(PlanShapes shapes, PlanShapes.Extension extension, List<RexNode> columns) {
    this.shapes = shapes;
    this.extension = extension;
    this.columns = columns;
  }

  /** The value of a call that depends only on which keys are grouped; otherwise null. */
  static @Nullable RexNode constant(AggregateCall call, ImmutableBitSet set, RexBuilder builder) {
    SqlKind kind = call.getAggregation().getKind();
    if (kind == SqlKind.LITERAL_AGG) {
      return call.rexList.get(0);
    } else if (kind != SqlKind.GROUPING && kind != SqlKind.GROUP_ID) {
      return null;
    }
    long bits = 0;
    for (int key : call.getArgList()) {
      bits = bits << 1 | (set.get(key) ? 0 : 1);
    }
    return builder.makeBigintLiteral(BigDecimal.valueOf(bits));
  }

  /** The columns that a call reads. */
  static Stream<Integer> inputsOf(AggregateCall call) {
    return RelOptUtil.getAllFields2(ImmutableBitSet.of(), List.of(call)).stream();
  }

  Call of(AggregateCall call) {
    List<RexNode> operands = call.getArgList().stream().map(columns::get).toList();
    FunctionDefinition function = definitionOf(call, operands);
    operands = JsonAggregate.withoutMarks(operands);
    List<RexNode> conditions = new ArrayList<>();
    if (call.filterArg >= 0) {
      conditions.add(columns.get(call.filterArg));
    }
    int arity = Math.min(operands.size(), function.maxArguments());
    // count(a, b) counts the rows that have both.
    for (RexNode operand :
        arity < operands.size() || call.ignoreNulls() ? operands : List.<RexNode>of()) {
      conditions.add(shapes.builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, operand));
    }
    RexNode condition = RexUtil.composeConjunction(shapes.builder, conditions, true);
    List<Argument> arguments = new ArrayList<>(operands.stream().map(extension::argument).toList());
    int filter = condition == null ? -1 : extension.columnOf(condition);

    boolean isPlainlyDistinct =
        !function.name().equals("array_agg")
            && operands.stream().skip(1).allMatch(RexLiteral.class::isInstance)
            && Functions.varyingArguments(function) <= 1;
    if (call.collation.getKeys().isEmpty()
        && call.distinctKeys == null
        && (!call.isDistinct() || isPlainlyDistinct)) {
      return new Call(function, arguments.subList(0, arity), call.isDistinct(), filter);
    }
    List<Integer> distinctBy = new ArrayList<>(Util.range(call.isDistinct() ? operands.size() : 0));
    for (int key : call.distinctKeys == null ? ImmutableBitSet.of() : call.distinctKeys) {
      distinctBy.add(add(key, arguments));
    }
    List<SortKey> order =
        call.collation.getFieldCollations().stream()
            .map(key -> SortPlanner.keyOf(key, add(key.getFieldIndex(), arguments)))
            .toList();
    return new Call(new Arranged(function, arity, order, distinctBy), arguments, false, filter);
  }

  private int add(int column, List<Argument> arguments) {
    arguments.add(extension.argument(columns.get(column)));
    return arguments.size() - 1;
  }

  private static FunctionDefinition definitionOf(AggregateCall call, List<RexNode> operands) {
    SqlAggFunction aggregate = call.getAggregation();
    return JsonAggregate.of(aggregate, operands)
        .or(() -> FunctionTable.definitionOf(aggregate))
        .map(function -> function instanceof UserAggregate user ? user.inGroups() : function)
        .orElseThrow(
            () ->
                SourceLocation.of(call.getParserPosition())
                    .error(
                        ErrorCode.UNSUPPORTED,
                        "The aggregate "
                            + aggregate.getName().toLowerCase(Locale.ROOT)
                            + " is not supported."));
  }
}
