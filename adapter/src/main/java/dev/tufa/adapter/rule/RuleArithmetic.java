package dev.tufa.adapter.rule;

import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.expression.RuleFunctions;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Functions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Rewrites a rule's expression as plain SQL with the same meaning. In a rule, whole numbers divide
 * exactly, and NaN is a missing reading. NaN passes through arithmetic as NULL does, so it is
 * turned into NULL only where something else takes it. Not thread-safe.
 */
public final class RuleArithmetic {
  private static final Set<SqlKind> ARITHMETIC =
      EnumSet.of(
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.TIMES,
          SqlKind.DIVIDE,
          SqlKind.MINUS_PREFIX,
          SqlKind.PLUS_PREFIX);
  private static final Set<SqlKind> FALSE_OF_NAN =
      EnumSet.of(
          SqlKind.EQUALS,
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);
  private static final Set<SqlKind> LOGIC = EnumSet.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT);

  /** Their results are some of their operands, or those in another type. */
  private static final Set<SqlKind> CARRIERS =
      EnumSet.of(SqlKind.CASE, SqlKind.CAST, SqlKind.ARRAY_VALUE_CONSTRUCTOR, SqlKind.ROW);

  private static final Set<String> KEEP_TYPE =
      Set.of(
          "sum", "count", "min", "max", "lag", "first_value", "last_value", "earliest", "latest");

  private final FunctionTable functions;
  private final ExpressionTypes types;
  private final boolean hasEmptyWindows;
  private final boolean keepsSavedTypes;
  private final IdentityHashMap<SqlNode, SqlNode> written = new IdentityHashMap<>();
  private boolean keepsWholeDivision;

  /** Where an expression stands. */
  private record Place(boolean dividesExactly, boolean onlyTrueCounts) {}

  /** An expression as rewritten. */
  private record Term(SqlNode node, boolean mayBeNan, boolean hasExactDivision) {
    SqlNode withoutNan() {
      return mayBeNan ? call(RuleFunctions.NAN_TO_NULL.getName(), node) : node;
    }
  }

  /** For expressions over the columns of one relation. */
  public RuleArithmetic(Scope scope, String relation) {
    this(new ExpressionTypes(scope, relation), false, false);
  }

  /**
   * For a rule's metrics.
   *
   * @param hasEmptyWindows a divisor may then be 0 by no row's fault
   * @param keepsSavedTypes the rule has a state from before division was exact, in which the
   *     functions of {@link #KEEP_TYPE} hold whole numbers
   */
  RuleArithmetic(ExpressionTypes types, boolean hasEmptyWindows, boolean keepsSavedTypes) {
    this.functions = types.functions();
    this.types = types;
    this.hasEmptyWindows = hasEmptyWindows;
    this.keepsSavedTypes = keepsSavedTypes;
  }

  /** A number, which may still be NaN, or a condition in which NULL and FALSE differ. */
  public SqlNode value(SqlNode expression) {
    return rewrite(expression, new Place(true, false)).node;
  }

  /** A condition of which it only matters whether it is true. Its plain comparisons stay so. */
  public SqlNode filter(SqlNode condition) {
    return rewrite(condition, new Place(true, true)).node;
  }

  /** The {@link #value} as text. */
  public String text(Fragment expression) {
    return SqlText.of(value(expression.node()));
  }

  /** What the user wrote for a call in a rewritten expression. */
  SqlNode asWritten(SqlNode node) {
    return written.getOrDefault(node, node);
  }

  /** Whether a saved state has kept a division from being exact. */
  boolean keepsWholeDivision() {
    return keepsWholeDivision;
  }

  private Term rewrite(SqlNode node, Place place) {
    if (node instanceof SqlNodeList list) {
      List<Term> items = list.stream().map(item -> rewrite(item, place)).toList();
      return new Term(
          new SqlNodeList(items.stream().map(Term::withoutNan).toList(), list.getParserPosition()),
          false,
          items.stream().anyMatch(Term::hasExactDivision));
    }
    if (node instanceof SqlIdentifier || node.getKind() == SqlKind.DOT) {
      return new Term(node, isFloating(node), false);
    }
    if (!(node instanceof SqlCall call)
        || call.isA(SqlKind.QUERY)
        || call.getKind() == SqlKind.WINDOW) {
      return new Term(node, false, false);
    }
    MetricCall ofRows = MetricCall.of(call, functions).orElse(null);
    if (ofRows != null) {
      return ofSeveralRows(call, ofRows, place);
    }
    if (call.isA(ARITHMETIC)) {
      return arithmetic(call, place);
    }
    Term term = scalar(call, place);
    return term.hasExactDivision && needsWholeNumbers(call, term.node)
        ? scalar(call, new Place(false, place.onlyTrueCounts))
        : term;
  }

  private Term arithmetic(SqlCall call, Place place) {
    List<Term> terms = operands(call, new Place(place.dividesExactly, false));
    List<SqlNode> operands = new ArrayList<>(terms.stream().map(Term::node).toList());
    boolean mayBeNan = terms.stream().anyMatch(Term::mayBeNan);
    boolean exact = terms.stream().anyMatch(Term::hasExactDivision);
    if (call.getKind() == SqlKind.DIVIDE) {
      SqlNode divisor = call.operand(1);
      boolean mayBeZero =
          !(divisor instanceof SqlNumericLiteral number)
              || number.getValueAs(BigDecimal.class).signum() == 0;
      boolean inEmptyWindow =
          mayBeZero
              && hasEmptyWindows
              && MetricCall.hasAggregate(divisor, functions)
              && !isFloating(divisor);
      if (inEmptyWindow) {
        operands.set(
            1,
            SqlStdOperatorTable.NULLIF.createCall(
                SqlParserPos.ZERO,
                operands.get(1),
                SqlLiteral.createExactNumeric("0", SqlParserPos.ZERO)));
      }
      if (place.dividesExactly && isWhole(call.operand(0)) && isWhole(divisor)) {
        if (call.operand(0).getKind() != SqlKind.DIVIDE) {
          operands.set(0, asDouble(operands.get(0)));
        }
        if (mayBeZero && !inEmptyWindow) {
          operands.set(1, call(RuleFunctions.NONZERO.getName(), operands.get(1)));
        }
        exact = true;
      } else {
        mayBeNan |= mayBeZero && isFloating(call);
      }
    }
    return new Term(copy(call, operands), mayBeNan, exact);
  }

  private Term scalar(SqlCall call, Place place) {
    boolean joins = call.getKind() == SqlKind.AND || call.getKind() == SqlKind.OR;
    List<Term> terms =
        operands(call, new Place(place.dividesExactly, place.onlyTrueCounts && joins));
    String name = call.getOperator().getName().toLowerCase(Locale.ROOT);
    boolean passesNan =
        name.equals("abs")
            || (call.getKind() == SqlKind.CAST && isFloating(call) && isFloating(call.operand(0)));
    boolean takesNan =
        (place.onlyTrueCounts && call.isA(FALSE_OF_NAN))
            || name.equals("is_nan")
            || passesNan
            || name.equals(RuleFunctions.NAN_TO_NULL.getName())
            || call.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR;
    boolean isTest = call.isA(LOGIC) || call.isA(SqlKind.COMPARISON);
    boolean mayBeNan =
        passesNan
            ? terms.stream().anyMatch(Term::mayBeNan)
            : !isTest && !takesNan && call.getKind() != SqlKind.CASE && isFloating(call);
    return new Term(
        copy(call, terms.stream().map(term -> takesNan ? term.node : term.withoutNan()).toList()),
        mayBeNan,
        !isTest && terms.stream().anyMatch(Term::hasExactDivision));
  }

  /** As {@code substring(name, n / 2)} and {@code items[n / 2]} do. */
  private boolean needsWholeNumbers(SqlCall call, SqlNode exact) {
    return types
        .of(exact)
        .map(
            type ->
                !call.isA(CARRIERS) && !type.isNumeric() && type.kind() != DataType.Kind.BOOLEAN)
        .orElse(true);
  }

  private Term ofSeveralRows(SqlCall call, MetricCall function, Place place) {
    if (call.getKind() == SqlKind.OVER || call.isA(MetricCall.NULL_TREATMENTS)) {
      List<SqlNode> operands = new ArrayList<>(call.getOperandList());
      Term inner = rewrite(call.operand(0), place);
      operands.set(0, inner.node);
      return new Term(copy(call, operands), false, inner.hasExactDivision);
    }
    Term term = withArguments(call, function, true);
    if (term.hasExactDivision && types.of(term.node).isEmpty()) {
      return withArguments(call, function, false);
    }
    return term;
  }

  private Term withArguments(SqlCall call, MetricCall function, boolean dividesExactly) {
    // The models have their own way with NaN.
    boolean takesNan =
        Functions.find(function.function()).filter(FunctionDefinition::isSequential).isPresent()
            && !function.function().equals("lag");
    List<SqlNode> arguments = new ArrayList<>();
    boolean exact = false;
    for (SqlNode argument : call.getOperandList()) {
      Term term = rewrite(argument, new Place(dividesExactly, false));
      if (term.hasExactDivision
          && keepsSavedTypes
          && KEEP_TYPE.contains(function.function())
          && !types.of(term.node).equals(types.of(argument))) {
        keepsWholeDivision = true;
        term = rewrite(argument, new Place(false, false));
      }
      arguments.add(takesNan ? term.node : term.withoutNan());
      exact |= term.hasExactDivision;
    }
    return new Term(copy(call, arguments), false, exact);
  }

  @SuppressWarnings("NullAway") // Calcite marks an operand that is absent by null.
  private List<Term> operands(SqlCall call, Place place) {
    List<Term> terms = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      terms.add(operand == null ? new Term(null, false, false) : rewrite(operand, place));
    }
    return terms;
  }

  private SqlNode copy(SqlCall call, List<SqlNode> operands) {
    SqlCall copy =
        call.getOperator()
            .createCall(call.getFunctionQuantifier(), call.getParserPosition(), operands);
    written.put(copy, call);
    return copy;
  }

  /** The operands are asked, so that a long chain needs no analysis for each link. */
  private boolean isWhole(SqlNode node) {
    if (node instanceof SqlNumericLiteral number) {
      return number.isExact() && number.isInteger();
    }
    return node.isA(ARITHMETIC)
        ? ((SqlCall) node).getOperandList().stream().allMatch(this::isWhole)
        : types.of(node).filter(DataType::isInteger).isPresent();
  }

  private boolean isFloating(SqlNode node) {
    return !(node instanceof SqlIdentifier name && name.isStar())
        && types.of(node).filter(type -> type.storage() == DataType.Storage.DOUBLE).isPresent();
  }

  private static SqlNode asDouble(SqlNode number) {
    SqlParserPos position = number.getParserPosition();
    return SqlStdOperatorTable.CAST.createCall(
        position,
        number,
        new SqlDataTypeSpec(new SqlBasicTypeNameSpec(SqlTypeName.DOUBLE, position), position));
  }

  private static SqlNode call(String function, SqlNode... operands) {
    SqlParserPos position = operands[0].getParserPosition();
    return new SqlUnresolvedFunction(
            new SqlIdentifier(function, position),
            null,
            null,
            null,
            null,
            SqlFunctionCategory.USER_DEFINED_FUNCTION)
        .createCall(position, operands);
  }
}
