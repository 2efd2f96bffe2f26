package dev.tufa.adapter.rule;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/**
 * A call in a metric that looks beyond the current row, under its standard name.
 *
 * @param window the OVER clause, if the user wrote one
 */
record MetricCall(
    Kind kind,
    String function,
    List<SqlNode> arguments,
    boolean distinct,
    boolean ignoresNulls,
    @Nullable SqlWindow window) {
  /** How a call takes its rows. */
  enum Kind {
    /** From the rule's window. */
    AGGREGATE,
    /** One at a time, in order. */
    SEQUENTIAL,
    /** The last n, with n as its second argument. */
    MOVING
  }

  static final Set<SqlKind> NULL_TREATMENTS = Set.of(SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS);

  private static final Map<String, String> OTHER_NAMES =
      Map.of(
          "bool_and",
          "min",
          "bool_or",
          "max",
          "prev",
          "lag",
          "med",
          "median",
          "std",
          "stddev_samp",
          "var",
          "var_samp",
          "first",
          "first_value",
          "last",
          "last_value");
  private static final Map<String, String> MOVING_NAMES =
      Map.of(
          "mavg",
          "avg",
          "msum",
          "sum",
          "mstd",
          "stddev_samp",
          "mmin",
          "min",
          "mmax",
          "max",
          "mmed",
          "median");

  static Optional<MetricCall> of(SqlNode node, FunctionTable functions) {
    if (node.getKind() == SqlKind.OVER) {
      SqlCall over = (SqlCall) node;
      if (!(over.operand(1) instanceof SqlWindow window) || window.getRefName() != null) {
        throw SourceLocation.of(node)
            .error(
                ErrorCode.INVALID_QUERY,
                "A metric has no named windows. Write the window in brackets after OVER.");
      }
      return of(over.operand(0), functions)
          .map(
              call ->
                  new MetricCall(
                      Kind.SEQUENTIAL,
                      call.function,
                      call.arguments,
                      call.distinct,
                      call.ignoresNulls,
                      window));
    }
    if (node.isA(NULL_TREATMENTS)) {
      boolean ignores = node.getKind() == SqlKind.IGNORE_NULLS;
      return of(((SqlCall) node).operand(0), functions)
          .map(
              call ->
                  new MetricCall(
                      call.kind, call.function, call.arguments, call.distinct, ignores, null));
    }
    if (!(node instanceof SqlCall call)
        || !(call.getOperator() instanceof SqlFunction || call.getKind() == SqlKind.PREV)) {
      return Optional.empty();
    }
    String written = call.getOperator().getName().toLowerCase(Locale.ROOT);
    if (MOVING_NAMES.containsKey(written)) {
      return Optional.of(
          new MetricCall(
              Kind.MOVING, MOVING_NAMES.get(written), call.getOperandList(), false, false, null));
    }
    boolean goesByTime = written.matches("first|last") && call.operandCount() == 2;
    String name = goesByTime ? written : OTHER_NAMES.getOrDefault(written, written);
    // The grammar fills in an offset.
    boolean filledIn = call.getKind() == SqlKind.PREV && call.operand(1).toString().equals("1");
    boolean distinct =
        call.getFunctionQuantifier() != null
            && call.getFunctionQuantifier().getValue() == SqlSelectKeyword.DISTINCT;
    return functions
        .aggregate(name)
        .or(() -> Optional.of(call.getOperator()).filter(SqlOperator::isAggregator))
        .map(
            operator ->
                new MetricCall(
                    FunctionTable.definitionOf(operator)
                            // In a rule, a smoothed mean runs on from window to window.
                            .map(
                                function ->
                                    function.isSequential() || function.name().equals("ewma"))
                            .orElse(operator.requiresOver())
                        ? Kind.SEQUENTIAL
                        : Kind.AGGREGATE,
                    name,
                    filledIn ? call.getOperandList().subList(0, 1) : call.getOperandList(),
                    distinct,
                    false,
                    null));
  }

  static boolean isAggregate(SqlNode node, FunctionTable functions) {
    return of(node, functions).filter(call -> call.kind == Kind.AGGREGATE).isPresent();
  }

  static boolean hasAggregate(SqlNode node, FunctionTable functions) {
    return isAggregate(node, functions)
        || children(node, functions).anyMatch(child -> hasAggregate(child, functions));
  }

  /** The expressions in a node. */
  static Stream<SqlNode> children(SqlNode node, FunctionTable functions) {
    List<SqlNode> children =
        of(node, functions)
            .map(MetricCall::arguments)
            .orElse(
                node.getKind() == SqlKind.DOT
                    ? List.of(((SqlCall) node).<SqlNode>operand(0))
                    : node instanceof SqlCall call
                        ? call.getOperandList()
                        : node instanceof SqlNodeList list ? list : List.of());
    return children.stream().filter(Objects::nonNull);
  }

  /** The call, without a window. */
  String text(List<String> argumentTexts) {
    return function
        + "("
        + (distinct ? "DISTINCT " : "")
        + String.join(", ", argumentTexts)
        + ")"
        + (ignoresNulls ? " IGNORE NULLS" : "");
  }
}
