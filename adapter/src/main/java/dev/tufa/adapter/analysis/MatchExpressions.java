package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.MatchMarks;
import dev.tufa.adapter.function.UserAggregate;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.rowpattern.MatchTerm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the expressions of DEFINE and MEASURES, so that they read only columns which an inner
 * SELECT adds. PREV and NEXT become {@code lag} and {@code lead} there, since no match changes
 * which row lies before another.
 */
final class MatchExpressions {
  private static final int MEASURE = -1;
  private static final int MAX_OFFSET_IN_DEFINE = 1000;
  private static final Set<SqlKind> NEIGHBOURS = Set.of(SqlKind.PREV, SqlKind.NEXT);

  /** The inner SELECT's items. */
  final List<SqlNode> columns = new ArrayList<>();

  private final Map<String, String> namesByContent = new HashMap<>();
  private final PatternVariables variables;
  private final FunctionTable functions;
  private final Supplier<SqlNode> window;

  /** {@code window} makes the partition and the order. */
  MatchExpressions(PatternVariables variables, FunctionTable functions, Supplier<SqlNode> window) {
    this.variables = variables;
    this.functions = functions;
    this.window = window;
  }

  SqlNode measure(SqlNode expression) {
    return rewrite(expression, MEASURE);
  }

  /** {@code defined} is the variable whose condition it is. */
  SqlNode rewrite(SqlNode expression, int defined) {
    return requireNonNull(
        expression.accept(
            new SqlShuttle() {
              @Override
              public SqlNode visit(SqlIdentifier name) {
                return navigation(name, defined, false);
              }

              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                refuseOtherRows(call);
                SqlNode term = term(call, defined, false);
                return term != null ? term : super.visit(call);
              }
            }));
  }

  /** A column of the inner SELECT that has this value. */
  SqlNode column(SqlNode value, Object content) {
    SqlParserPos position = value.getParserPosition();
    // Parameters all look alike.
    String key = content + (value.toString().contains("?") ? " " + columns.size() : "");
    String name = namesByContent.get(key);
    if (name == null) {
      name = MatchMarks.PREFIX + columns.size();
      namesByContent.put(key, name);
      columns.add(
          SqlStdOperatorTable.AS.createCall(position, value, new SqlIdentifier(name, position)));
    }
    return new SqlIdentifier(name, position);
  }

  private @Nullable SqlNode term(SqlCall call, int defined, boolean isFinal) {
    if (call.isA(Set.of(SqlKind.RUNNING, SqlKind.FINAL))) {
      boolean saysFinal = call.getKind() == SqlKind.FINAL;
      SqlNode term =
          call.operand(0) instanceof SqlCall inner ? term(inner, defined, saysFinal) : null;
      if (term == null || (saysFinal && defined != MEASURE)) {
        throw invalid(
            call,
            "RUNNING and FINAL go before FIRST, LAST or an aggregate, and FINAL only in MEASURES.");
      }
      return term;
    } else if (call.getKind() == SqlKind.CLASSIFIER && defined != MEASURE) {
      return SqlLiteral.createCharString(variables.names().get(defined), call.getParserPosition());
    } else if (call.isA(Set.of(SqlKind.CLASSIFIER, SqlKind.MATCH_NUMBER))) {
      MatchTerm.Kind kind =
          call.getKind() == SqlKind.CLASSIFIER
              ? MatchTerm.Kind.CLASSIFIER
              : MatchTerm.Kind.MATCH_NUMBER;
      return term(
          call,
          new MatchMarks.Reading(
              kind, MatchTerm.ALL_VARIABLES, 0, null, false, isFinal, defined == MEASURE),
          List.of());
    } else if (call.isA(NEIGHBOURS) || isEdge(call)) {
      return navigation(call, defined, isFinal);
    }
    return aggregateOf(call)
        .map(function -> aggregate(call, function, defined, isFinal))
        .orElse(null);
  }

  private SqlNode term(SqlNode at, MatchMarks.Reading reading, List<SqlNode> operands) {
    SqlCall call =
        new MatchMarks.Term(MatchMarks.PREFIX + columns.size(), reading)
            .createCall(at.getParserPosition(), operands);
    return column(call, List.of(reading, operands));
  }

  private static boolean isEdge(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator().getName().matches("(?i)first|last");
  }

  /** For a column, FIRST or LAST, and PREV or NEXT around any of those. */
  private SqlNode navigation(SqlNode node, int defined, boolean saysFinal) {
    SqlCall neighbour = node.isA(NEIGHBOURS) ? (SqlCall) node : null;
    SqlNode inner = neighbour == null ? node : neighbour.operand(0);
    boolean isFinal = saysFinal || (inner.getKind() == SqlKind.FINAL && defined == MEASURE);
    if (inner.getKind() == SqlKind.RUNNING
        || (inner.getKind() == SqlKind.FINAL && defined == MEASURE)) {
      inner = ((SqlCall) inner).operand(0);
    }
    SqlCall edge = isEdge(inner) ? (SqlCall) inner : null;
    if (edge != null && (edge.operandCount() < 1 || edge.operandCount() > 2)) {
      throw invalid(edge, "FIRST and LAST take a value, and perhaps a count of rows.");
    }
    int offset = edge == null || edge.operandCount() < 2 ? 0 : distance(edge);
    if (defined != MEASURE && offset > MAX_OFFSET_IN_DEFINE) {
      throw invalid(
          node, "In DEFINE, FIRST and LAST may pass over " + MAX_OFFSET_IN_DEFINE + " rows.");
    }
    OneRow row = new OneRow();
    SqlNode value = requireNonNull((edge == null ? inner : edge.operand(0)).accept(row));
    value = neighbour == null ? value : shifted(neighbour, value);
    boolean isFirst = edge != null && edge.getOperator().isName("first", false);
    if (defined != MEASURE && !isFirst && offset == 0 && (row.variables() >>> defined & 1) != 0) {
      return column(value, value);
    }
    MatchTerm.Kind kind = isFirst ? MatchTerm.Kind.FIRST : MatchTerm.Kind.LAST;
    return term(
        node,
        new MatchMarks.Reading(
            kind, row.variables(), offset, null, false, isFinal, defined == MEASURE),
        List.of(value));
  }

  private static int distance(SqlCall call) {
    int rows = PatternVariables.count(call.operand(1));
    if (rows < 0) {
      throw invalid(call, "A count of rows cannot be negative.");
    }
    return rows;
  }

  private SqlNode shifted(SqlCall neighbour, SqlNode value) {
    SqlParserPos position = neighbour.getParserPosition();
    SqlOperator function =
        neighbour.getKind() == SqlKind.PREV ? SqlStdOperatorTable.LAG : SqlStdOperatorTable.LEAD;
    return distance(neighbour) == 0
        ? value
        : SqlStdOperatorTable.OVER.createCall(
            position, function.createCall(position, value, neighbour.operand(1)), window.get());
  }

  private Optional<FunctionDefinition> aggregateOf(SqlCall call) {
    String name = call.getOperator().getName().toLowerCase(Locale.ROOT);
    String standard = name.equals("bool_and") ? "min" : name.equals("bool_or") ? "max" : name;
    Optional<SqlOperator> found =
        call.getOperator() instanceof SqlUnresolvedFunction
            ? functions.aggregate(standard)
            : Optional.of(call.getOperator()).filter(SqlOperator::isAggregator);
    return found.map(
        operator ->
            FunctionTable.definitionOf(operator)
                .map(
                    function -> function instanceof UserAggregate user ? user.inGroups() : function)
                .filter(function -> !function.isSequential())
                .orElseThrow(
                    () ->
                        invalid(
                            call,
                            name
                                + " cannot stand in MATCH_RECOGNIZE. Compute it in a subquery, and match on that.")));
  }

  private SqlNode aggregate(
      SqlCall call, FunctionDefinition function, int defined, boolean isFinal) {
    OneRow row = new OneRow();
    List<SqlNode> operands = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      if (operand instanceof SqlIdentifier star && star.isStar()) {
        row.note(star);
      } else {
        operands.add(requireNonNull(operand.accept(row)));
      }
    }
    boolean isDistinct =
        call.getFunctionQuantifier() != null
            && call.getFunctionQuantifier().getValue() == SqlSelectKeyword.DISTINCT;
    if (operands.size() < function.minArguments()
        || operands.size() > function.maxArguments()
        || (isDistinct && operands.size() != 1)) {
      throw invalid(
          call, function.name() + " does not take " + operands.size() + " arguments here.");
    }
    return term(
        call,
        new MatchMarks.Reading(
            MatchTerm.Kind.AGGREGATE,
            row.variables(),
            0,
            function,
            isDistinct,
            isFinal,
            defined == MEASURE),
        operands);
  }

  private static void refuseOtherRows(SqlCall call) {
    if (call.isA(SqlKind.QUERY)
        || call.isA(
            Set.of(
                SqlKind.OVER,
                SqlKind.FILTER,
                SqlKind.WITHIN_GROUP,
                SqlKind.IGNORE_NULLS,
                SqlKind.RESPECT_NULLS))) {
      throw invalid(
          call,
          "DEFINE and MEASURES take no subquery or OVER, and no FILTER, order or IGNORE NULLS on an aggregate. Compute it in a subquery, and match on that.");
    }
  }

  private static TufaException invalid(SqlNode at, String message) {
    return SourceLocation.of(at).error(ErrorCode.INVALID_QUERY, message);
  }

  /** Takes the variable's name off the columns of an expression, which must all have the same. */
  private final class OneRow extends SqlShuttle {
    private long named;

    long variables() {
      return named == 0 ? MatchTerm.ALL_VARIABLES : named;
    }

    /** Says whether a name begins with a variable's. */
    @CanIgnoreReturnValue
    boolean note(SqlIdentifier name) {
      long own = name.names.size() < 2 ? 0 : variables.bitsOf(name.names.get(0));
      if (own == 0 && name.isStar() && name.names.size() > 1) {
        throw variables.unknown(name.getComponent(0));
      }
      long rows = own == 0 ? MatchTerm.ALL_VARIABLES : own;
      if (named != 0 && named != rows) {
        throw invalid(
            name,
            "The columns inside one FIRST, LAST, PREV, NEXT or aggregate must be of the same variable.");
      }
      named = rows;
      return own != 0;
    }

    @Override
    public SqlNode visit(SqlIdentifier name) {
      return note(name) ? name.getComponent(1, name.names.size()) : name;
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
      refuseOtherRows(call);
      if (call.isA(NEIGHBOURS)) {
        return shifted(call, requireNonNull(call.<SqlNode>operand(0).accept(this)));
      } else if (isEdge(call)
          || call.isA(
              Set.of(SqlKind.CLASSIFIER, SqlKind.MATCH_NUMBER, SqlKind.RUNNING, SqlKind.FINAL))
          || aggregateOf(call).isPresent()) {
        throw invalid(
            call,
            call.getOperator().getName()
                + " cannot stand here, where an expression of one row is needed.");
      }
      return super.visit(call);
    }
  }
}
