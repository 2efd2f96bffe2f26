package dev.tufa.adapter.expression;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Range;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.time.Grid;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Writes the code for an expression. Logic, comparison and arithmetic are written here, unboxed;
 * every other call is {@link CalciteCall left to Calcite}.
 */
final class Translator {
  /** A longer IN list is looked up in a set. */
  private static final int MAX_COMPARED_POINTS = 8;

  private final RexBuilder builder;
  private final KernelSource source;
  private boolean remembering;

  Translator(RexBuilder builder, KernelSource source) {
    this.builder = builder;
    this.source = source;
  }

  Operand translate(RexNode node) {
    if (node instanceof RexCall && source.isFull()) {
      return source.apart(() -> translate(node));
    }
    source.countTerm();
    DataType type = SqlTypes.of(node.getType());
    if (node instanceof RexInputRef column) {
      return source.column(column.getIndex(), type);
    } else if (node instanceof RexLiteral literal) {
      return constant(type, SqlTypes.valueOf(literal));
    } else if (node instanceof RexDynamicParam parameter) {
      return source.defineFromBoxed(type, "bindings.parameter(" + parameter.getIndex() + ")");
    } else if (node instanceof RexFieldAccess access) {
      Operand row = translate(access.getReferenceExpr());
      return source.defineFromBoxed(
          type,
          row.isNull()
              + " ? null : ((java.util.List) "
              + row.value()
              + ").get("
              + access.getField().getIndex()
              + ")");
    }
    RexCall call = (RexCall) node;
    int text = remembering ? -1 : TextMemo.columnOf(call);
    if (text < 0) {
      return compute(call, type);
    }
    remembering = true;
    Operand remembered = source.byText(text, type, () -> compute(call, type));
    remembering = false;
    return remembered;
  }

  private Operand compute(RexCall call, DataType type) {
    Operand direct = directly(call, type);
    return direct != null ? direct : indirectly(call, type);
  }

  /** Translates an expression and converts it to a type that can hold it. */
  Operand translate(RexNode node, DataType type) {
    DataType own = SqlTypes.of(node.getType());
    if (RexUtil.isNullLiteral(node, true)) {
      return constant(type, null);
    }
    if (type.storage() == DataType.Storage.DOUBLE
        && own.isNumeric()
        && own.storage() != type.storage()) {
      if (node instanceof RexLiteral literal) {
        return constant(type, SqlTypes.fromRuntime(type, SqlTypes.valueOf(literal)));
      }
      Operand number = translate(node);
      return source.define(type, number.asDouble(), number.isNull());
    }
    boolean alike =
        own.isInteger()
            ? type.isInteger()
            : own.storage() == DataType.Storage.DOUBLE
                ? type.storage() == own.storage()
                : own.kind() == type.kind() && own.scale() == type.scale();
    return translate(
        alike
            ? node
            : builder.makeAbstractCast(
                SqlParserPos.ZERO,
                SqlTypes.toCalcite(builder.getTypeFactory(), type, true),
                node,
                false));
  }

  private Operand constant(DataType type, @Nullable Object value) {
    if (value == null) {
      return source.variable(type);
    }
    return new Operand(type, source.literal(type, value), "false");
  }

  private @Nullable Operand directly(RexCall call, DataType type) {
    List<RexNode> operands = call.getOperands();
    if (RuleFunctions.has(call.getOperator())) {
      return RuleFunctions.apply(call.getOperator(), translate(operands.get(0)), source);
    }
    if (call.getOperator() instanceof ValueList list) {
      return lookUp(operands.get(0), list);
    }
    return switch (call.getKind()) {
      case AND -> junction(operands, false);
      case OR -> junction(operands, true);
      case NOT -> strict(type, operands, DataType.BOOLEAN, "!%s");
      case IS_NULL, IS_NOT_NULL ->
          test(call.isA(SqlKind.IS_NULL), translate(operands.get(0)).isNull());
      case IS_TRUE, IS_NOT_TRUE ->
          test(call.isA(SqlKind.IS_TRUE), translate(operands.get(0), DataType.BOOLEAN).isTrue());
      case IS_DISTINCT_FROM, IS_NOT_DISTINCT_FROM ->
          test(call.isA(SqlKind.IS_NOT_DISTINCT_FROM), translate(alike(operands)).isTrue());
      case CASE -> choice(operands, type);
      case COALESCE -> coalesce(operands, type);
      case GREATEST_PG, LEAST_PG ->
          extreme(operands, type, call.isA(SqlKind.GREATEST_PG) ? ">" : "<");
      case SEARCH -> search(call);
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          comparison(call);
      case CAST -> cast(operands.get(0), type);
      default -> {
        String field = TimeFields.template(call);
        if (field != null) {
          yield strict(type, List.of(TimeFields.time(call)), DataType.BIGINT, field);
        }
        DataType common = Arithmetic.operandType(call, type);
        String template = common == null ? null : Arithmetic.template(call, type);
        yield common == null || template == null ? null : strict(type, operands, common, template);
      }
    };
  }

  /** A call that is NULL if any operand is. */
  private Operand strict(
      DataType type, List<RexNode> nodes, DataType operandType, String template) {
    List<Operand> operands =
        nodes.stream()
            .map(
                node ->
                    operandType.storage() == DataType.Storage.LONG
                            && !RexUtil.isNullLiteral(node, true)
                        ? translate(node)
                        : translate(node, operandType))
            .toList();
    return source.define(
        type,
        template.formatted(operands.stream().map(Operand::value).toArray()),
        operands.stream().map(Operand::isNull).collect(joining(" || ")));
  }

  private Operand test(boolean expected, String condition) {
    return source.define(DataType.BOOLEAN, (expected ? "" : "!") + condition, "false");
  }

  /** True where GROUP BY would put two values together. */
  private RexNode alike(List<RexNode> values) {
    List<RexNode> ways = new ArrayList<>();
    ways.add(builder.makeCall(SqlStdOperatorTable.EQUALS, values));
    ways.add(both(values, value -> builder.makeCall(SqlStdOperatorTable.IS_NULL, value)));
    if (values.stream().allMatch(value -> SqlTypeUtil.isApproximateNumeric(value.getType()))) {
      ways.add(
          both(values, value -> builder.makeCall(SqlStdOperatorTable.NOT_EQUALS, value, value)));
    }
    return builder.makeCall(SqlStdOperatorTable.OR, ways);
  }

  private RexNode both(List<RexNode> values, UnaryOperator<RexNode> test) {
    return builder.makeCall(SqlStdOperatorTable.AND, values.stream().map(test).toList());
  }

  /** AND or OR. Once an operand has the deciding value, the rest are not evaluated. */
  private Operand junction(List<RexNode> operands, boolean deciding) {
    String decided = source.newName("decided");
    String unknown = source.newName("unknown");
    source.line("boolean %s = false; boolean %s = false;", decided, unknown);
    boolean handedOn = false;
    for (int i = 0; i < operands.size() && !handedOn; i++) {
      List<RexNode> rest = operands.subList(i, operands.size());
      handedOn = source.isFull();
      source.line("if (!%s) {", decided);
      Operand operand =
          handedOn
              ? source.apart(() -> junction(rest, deciding))
              : translate(rest.get(0), DataType.BOOLEAN);
      source.line(
          "if (%s) %s = true; else %s = %s%s; }",
          operand.isNull(), unknown, decided, deciding ? "" : "!", operand.value());
    }
    return new Operand(
        DataType.BOOLEAN,
        deciding ? decided : "(!" + decided + ")",
        "(" + unknown + " && !" + decided + ")");
  }

  private Operand choice(List<RexNode> operands, DataType type) {
    Operand result = source.variable(type);
    String label = source.newName("choice");
    source.line("%s: {", label);
    int arm = 0;
    for (; arm + 1 < operands.size() && !source.isFull(); arm += 2) {
      source.line("{");
      source.line("if (%s) {", translate(operands.get(arm), DataType.BOOLEAN).isTrue());
      assign(result, translate(operands.get(arm + 1), type));
      source.line("break %s; } }", label);
    }
    List<RexNode> rest = operands.subList(arm, operands.size());
    assign(
        result,
        rest.size() == 1 ? translate(rest.get(0), type) : source.apart(() -> choice(rest, type)));
    source.line("}");
    return result;
  }

  private Operand coalesce(List<RexNode> operands, DataType type) {
    Operand result = source.variable(type);
    boolean handedOn = false;
    for (int i = 0; i < operands.size() && !handedOn; i++) {
      List<RexNode> rest = operands.subList(i, operands.size());
      handedOn = source.isFull();
      source.line("if (%s) {", result.isNull());
      assign(
          result,
          handedOn ? source.apart(() -> coalesce(rest, type)) : translate(rest.get(0), type));
      source.line("}");
    }
    return result;
  }

  /** The greatest or least of doubles that are not NULL, with NaN above every number. */
  private Operand extreme(List<RexNode> operands, DataType type, String sign) {
    Operand result = source.variable(type);
    for (RexNode node : operands) {
      Operand next = translate(node, type);
      source.line(
          "if (!(%s) && (%s || Double.compare(%s, %s) %s 0)) {",
          next.isNull(), result.isNull(), next.value(), result.value(), sign);
      assign(result, next);
      source.line("}");
    }
    return result;
  }

  private void assign(Operand variable, Operand value) {
    source.assign(variable, value.value(), value.isNull());
  }

  private Operand search(RexCall call) {
    RexNode sought = call.getOperands().get(0);
    RexLiteral literal = (RexLiteral) call.getOperands().get(1);
    Sarg<?> sarg = requireNonNull(literal.getValueAs(Sarg.class));
    if (sarg.pointCount > MAX_COMPARED_POINTS && (sarg.isPoints() || sarg.isComplementedPoints())) {
      List<RexNode> points = new ArrayList<>();
      for (Range<?> point :
          (sarg.isPoints() ? sarg.rangeSet : sarg.rangeSet.complement()).asRanges()) {
        points.add(builder.makeLiteral(point.lowerEndpoint(), literal.getType(), true, true));
      }
      if (points.stream().allMatch(point -> ValueList.canHold(sought, point))) {
        RexNode found = ValueList.test(builder, sought, points);
        Operand test =
            translate(sarg.isPoints() ? found : builder.makeCall(SqlStdOperatorTable.NOT, found));
        return sarg.nullAs == RexUnknownAs.UNKNOWN
            ? test
            : test(
                true,
                "(" + test.isNull() + " ? " + sarg.nullAs.toBoolean() + " : " + test.value() + ")");
      }
    }
    return translate(RexUtil.expandSearch(builder, null, call), DataType.BOOLEAN);
  }

  private Operand lookUp(RexNode sought, ValueList list) {
    String values = source.newName("list");
    source.member(ValueList.Bound.class.getCanonicalName() + " " + values + ";");
    source.line(
        "if (%1$s == null) %1$s = %2$s.bind(bindings);",
        values, source.constant(list, ValueList.class));
    return source.defineFromBoxed(
        DataType.BOOLEAN, values + ".has(" + translate(sought).boxed() + ")");
  }

  private @Nullable Operand comparison(RexCall call) {
    DataType left = SqlTypes.of(call.getOperands().get(0).getType());
    DataType right = SqlTypes.of(call.getOperands().get(1).getType());
    String sign =
        call.isA(SqlKind.EQUALS) ? "==" : call.isA(SqlKind.NOT_EQUALS) ? "!=" : call.getKind().sql;
    if (left.isNumeric()
        && right.isNumeric()
        && (left.storage() == DataType.Storage.DOUBLE
            || right.storage() == DataType.Storage.DOUBLE)) {
      return strict(DataType.BOOLEAN, call.getOperands(), DataType.DOUBLE, "%s " + sign + " %s");
    }
    if (left.kind() == DataType.Kind.DECIMAL && right.kind() == DataType.Kind.DECIMAL) {
      Operand first = comparedDecimal(call.getOperands().get(0), right);
      Operand second = comparedDecimal(call.getOperands().get(1), left);
      return source.define(
          DataType.BOOLEAN,
          "((Comparable) " + first.value() + ").compareTo(" + second.value() + ") " + sign + " 0",
          first.isNull() + " || " + second.isNull());
    }
    if (left.kind() != right.kind() && !(left.isInteger() && right.isInteger())) {
      return null;
    }
    String template =
        switch (Operand.javaType(left)) {
          case "long" -> "%s " + sign + " %s";
          case "String" -> sign.equals("==") ? "%s.equals(%s)" : "%s.compareTo(%s) " + sign + " 0";
          default -> null;
        };
    return template == null ? null : strict(DataType.BOOLEAN, call.getOperands(), left, template);
  }

  /** Decimals of one scale compare several times faster, so a literal takes the other's. */
  private Operand comparedDecimal(RexNode node, DataType other) {
    return node instanceof RexLiteral literal
            && SqlTypes.valueOf(literal) instanceof BigDecimal number
            && number.scale() < other.scale()
        ? constant(other, number.setScale(other.scale()))
        : translate(node);
  }

  private @Nullable Operand cast(RexNode node, DataType to) {
    DataType from = SqlTypes.of(node.getType());
    boolean widens =
        from.kind() == to.kind()
            && from.scale() == to.scale()
            && from.fields().equals(to.fields())
            && (to.precision() < 0
                || (from.precision() >= 0 && from.precision() <= to.precision()));
    if (RexUtil.isNullLiteral(node, true)
        || (to.kind() == DataType.Kind.DOUBLE && from.isNumeric())) {
      return translate(node, to);
    }
    if (widens && to.kind() != DataType.Kind.ANY) {
      return translate(node);
    }
    if (from.kind() == DataType.Kind.TIMESTAMP && to.kind() == from.kind()) {
      long unit = -Values.truncate(to, -1);
      return strict(to, List.of(node), from, "Math.floorDiv(%s, " + unit + "L) * " + unit + "L");
    }
    if (from.isInteger() && to.isInteger()) {
      return strict(to, List.of(node), from, Arithmetic.fitted("%s", to));
    }
    if (from.storage() == DataType.Storage.DOUBLE && to.isInteger()) {
      return strict(to, List.of(node), from, Arithmetic.fitted("whole(%s)", to));
    }
    if (from.kind() == DataType.Kind.TIMESTAMP && to.kind() == DataType.Kind.DATE) {
      return strict(to, List.of(node), from, "Math.floorDiv(%s, " + Values.MILLIS_PER_DAY + "L)");
    }
    if (from.kind() == DataType.Kind.DATE && to.kind() == DataType.Kind.TIMESTAMP) {
      return strict(to, List.of(node), from, "%s * " + Values.MILLIS_PER_DAY + "L");
    }
    return null;
  }

  /** A call through an object. One that reads no column is made once. */
  private Operand indirectly(RexCall call, DataType type) {
    if (!RelOptUtil.InputFinder.bits(call).isEmpty() || !RexUtil.isDeterministic(call)) {
      return invoke(call, type);
    }
    String known = source.newName("known");
    String kept = source.newName("kept");
    source.member("boolean " + known + "; Object " + kept + ";");
    source.line("if (!%s) {", known);
    source.line("%s = %s; %s = true; }", kept, invoke(call, type).boxed(), known);
    return source.defineFromBoxed(type, kept);
  }

  private Operand invoke(RexCall call, DataType type) {
    boolean isBucket = Bucket.isOne(call);
    if (isBucket || call.getOperator() instanceof StepNumber) {
      String steps = source.newName("steps");
      source.member(
          StepNumber.Counter.class.getCanonicalName()
              + " "
              + steps
              + " = new "
              + StepNumber.Counter.class.getCanonicalName()
              + "();");
      Operand time = translate(call.getOperands().get(isBucket ? 1 : 0), DataType.TIMESTAMP);
      String grid =
          source.constant(isBucket ? Bucket.grid(call) : StepNumber.grid(call), Grid.class);
      String step =
          "%s.%s(%s, %s)".formatted(steps, isBucket ? "startOf" : "stepOf", grid, time.value());
      return source.define(
          type,
          type.kind() == DataType.Kind.DATE
              ? "Math.floorDiv(" + step + ", " + Values.MILLIS_PER_DAY + "L)"
              : step,
          time.isNull());
    }
    BoxedCall boxed =
        call.getOperator() instanceof BoxedCall.Provider own
            ? own.bind(call)
            : JsonObject.of(call)
                .or(() -> Casts.of(call))
                .or(() -> Intervals.of(call))
                .or(() -> LikePattern.of(call))
                .or(() -> RegexCalls.of(call))
                .orElseGet(() -> CalciteCall.of(builder, call));
    String arguments =
        boxed.arguments().stream().map(node -> translate(node).boxed()).collect(joining(", "));
    return source.defineFromBoxed(
        type,
        source.constant(boxed.body(), BoxedCall.Body.class)
            + ".apply(new Object[] {"
            + arguments
            + "}, bindings)");
  }
}
