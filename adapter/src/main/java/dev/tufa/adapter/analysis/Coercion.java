package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.TextAsNumber;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's implicit conversions, except for text that stands for a number. Calcite rounds that to
 * the type beside it, so that {@code '30.4' > 30} is false.
 */
final class Coercion extends TypeCoercionImpl {
  private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d{1,18}(\\.\\d{1,17})?");

  Coercion(RelDataTypeFactory factory, SqlValidator validator) {
    super(factory, validator);
  }

  @Override
  public @Nullable RelDataType commonTypeForBinaryComparison(
      @Nullable RelDataType first, @Nullable RelDataType second) {
    if (first != null && second != null && (couldCut(first, second) || couldCut(second, first))) {
      return SqlTypes.toCalcite(
          factory, DataType.TIMESTAMP, first.isNullable() || second.isNullable());
    }
    if (first == null
        || second == null
        || !(isTextAndExact(first, second) || isTextAndExact(second, first))) {
      return super.commonTypeForBinaryComparison(first, second);
    }
    RelDataType number = SqlTypeUtil.isCharacter(first) ? second : first;
    DataType wide = TextAsNumber.COMPARED;
    boolean fits =
        number.getScale() < wide.scale()
            && number.getPrecision() - number.getScale() < wide.precision() - wide.scale();
    return SqlTypes.toCalcite(
        factory, fits ? wide : SqlTypes.of(number), first.isNullable() || second.isNullable());
  }

  /** The numbers of a BETWEEN settle on a type first. */
  @Override
  protected @Nullable RelDataType commonTypeForComparison(List<RelDataType> types) {
    return super.commonTypeForComparison(
        types.stream().sorted(Comparator.comparing(SqlTypeUtil::isCharacter)).toList());
  }

  /** Calcite converts nothing for SOME and ALL with a list or a query. */
  static void compareEach(SqlBasicCall call, SqlValidator validator, SqlValidatorScope scope) {
    SqlCall asIn =
        SqlStdOperatorTable.IN.createCall(call.getParserPosition(), call.getOperandList());
    validator.deriveType(scope, asIn);
    call.setOperand(0, asIn.operand(0));
  }

  @Override
  protected boolean dateTimeStringEquality(
      SqlCallBinding binding, RelDataType left, RelDataType right) {
    return !couldCut(left, right)
        && !couldCut(right, left)
        && super.dateTimeStringEquality(binding, left, right);
  }

  /** Whether text may say more of a moment than the type beside it holds. */
  private static boolean couldCut(RelDataType text, RelDataType time) {
    boolean isShort = text.getPrecision() >= 0 && text.getPrecision() <= "2024-01-01".length();
    return SqlTypeUtil.isCharacter(text)
        && !isShort
        && (SqlTypeUtil.isDate(time) || (SqlTypeUtil.isTimestamp(time) && time.getPrecision() < 3));
  }

  private static boolean isTextAndExact(RelDataType text, RelDataType number) {
    return SqlTypeUtil.isCharacter(text) && SqlTypeUtil.isExactNumeric(number);
  }

  @Override
  protected boolean binaryArithmeticWithStrings(
      SqlCallBinding binding, RelDataType left, RelDataType right) {
    boolean leftIsText = SqlTypeUtil.isCharacter(left);
    return SqlTypeUtil.isCharacter(leftIsText ? left : right)
        && SqlTypeUtil.isNumeric(leftIsText ? right : left)
        && coerceOperandType(
            binding.getScope(), binding.getCall(), leftIsText ? 0 : 1, doubleType());
  }

  /** For the argument of a function. */
  @Override
  public @Nullable RelDataType implicitCast(RelDataType type, SqlTypeFamily expected) {
    return SqlTypeUtil.isCharacter(type) && expected == SqlTypeFamily.NUMERIC
        ? doubleType()
        : super.implicitCast(type, expected);
  }

  private RelDataType doubleType() {
    return factory.createSqlType(SqlTypeName.DOUBLE);
  }

  @Override
  protected boolean coerceOperandType(
      @Nullable SqlValidatorScope scope, SqlCall call, int index, RelDataType type) {
    if (type.isStruct()
        && call.operand(index) instanceof SqlCall row
        && row.getKind() == SqlKind.ROW
        && row.operandCount() == type.getFieldCount()) {
      type.getFieldList()
          .forEach(field -> coerceOperandType(scope, row, field.getIndex(), field.getType()));
      validator.removeValidatedNodeType(row);
    }
    boolean computes =
        call.getOperator() instanceof SqlFunction
            || call.isA(SqlKind.BINARY_ARITHMETIC)
            || call.isA(Set.of(SqlKind.MINUS_PREFIX, SqlKind.PLUS_PREFIX));
    SqlNode exact =
        SqlTypeUtil.isExactNumeric(type)
                || (computes && type.getSqlTypeName() == SqlTypeName.DOUBLE)
            ? read(scope, call.operand(index), type)
            : null;
    if (exact == null) {
      return super.coerceOperandType(scope, call, index, type);
    }
    call.setOperand(index, exact);
    return true;
  }

  @Override
  protected boolean coerceColumnType(
      @Nullable SqlValidatorScope scope, SqlNodeList items, int index, RelDataType type) {
    SqlNode item = index < items.size() ? items.get(index) : null;
    SqlNode exact =
        item != null && SqlTypeUtil.isExactNumeric(type)
            ? read(scope, SqlUtil.stripAs(item), type)
            : null;
    if (exact == null) {
      return super.coerceColumnType(scope, items, index, type);
    } else if (item instanceof SqlCall named && named.getKind() == SqlKind.AS) {
      named.setOperand(0, exact);
    } else {
      items.set(index, exact);
    }
    return true;
  }

  /** Text as a number of this type, or null if the node is not text. */
  private @Nullable SqlNode read(
      @Nullable SqlValidatorScope scope, SqlNode node, RelDataType type) {
    if (scope == null
        || node instanceof SqlDynamicParam
        || (node instanceof SqlIdentifier name && name.isStar())
        || !SqlTypeUtil.isCharacter(validator.deriveType(scope, node))) {
      return null;
    }
    SqlNode number = new TextAsNumber(SqlTypes.of(type)).createCall(node.getParserPosition(), node);
    validator.deriveType(scope, number);
    return number;
  }

  /**
   * Takes the quotes off the numbers that a call compares or computes with an exact number, so that
   * {@code id = '5'} costs no more than {@code id = 5}.
   */
  static void unquote(SqlBasicCall call, Function<SqlNode, RelDataType> types) {
    if (!call.isA(SqlKind.BINARY_COMPARISON)
        && !call.isA(SqlKind.BINARY_ARITHMETIC)
        && !call.isA(Set.of(SqlKind.BETWEEN, SqlKind.IN, SqlKind.NOT_IN))) {
      return;
    }
    List<SqlNode> operands = call.getOperandList();
    boolean hasList = Util.last(operands) instanceof SqlNodeList;
    List<SqlNode> candidates = hasList ? (SqlNodeList) Util.last(operands) : operands;
    if (candidates.stream().noneMatch(Coercion::isQuotedNumber)
        || (hasList ? operands.subList(0, 1) : operands)
            .stream()
                .noneMatch(
                    operand ->
                        !operand.isA(SqlKind.QUERY)
                            && SqlTypeUtil.isExactNumeric(types.apply(operand)))) {
      return;
    }
    for (int i = 0; i < candidates.size(); i++) {
      SqlNode quoted = candidates.get(i);
      if (isQuotedNumber(quoted)) {
        SqlNode number =
            SqlLiteral.createExactNumeric(
                ((SqlLiteral) quoted).getValueAs(String.class), quoted.getParserPosition());
        if (hasList) {
          candidates.set(i, number);
        } else {
          call.setOperand(i, number);
        }
      }
    }
  }

  /** Makes room in the type of {@code lag(x, n, default)} for the fraction of its default. */
  static void widenForDefault(SqlBasicCall over, Function<SqlNode, RelDataType> types) {
    if (over.getKind() == SqlKind.OVER
        && over.operand(0) instanceof SqlBasicCall call
        && call.getOperator().getName().matches("(?i)lag|lead")
        && call.operandCount() == 3
        && call.operand(2) instanceof SqlLiteral fallback
        && (fallback instanceof SqlNumericLiteral || isQuotedNumber(fallback))) {
      RelDataType type = types.apply(call.operand(0));
      int scale = new BigDecimal(requireNonNull(fallback.toValue())).stripTrailingZeros().scale();
      if (SqlTypeUtil.isExactNumeric(type) && scale > type.getScale()) {
        call.setOperand(
            0,
            OtherDialects.fill("CAST(? AS DECIMAL(38, " + scale + "))", call.<SqlNode>operand(0)));
      }
    }
  }

  private static boolean isQuotedNumber(SqlNode node) {
    return node instanceof SqlCharStringLiteral text
        && PLAIN_NUMBER.matcher(text.getValueAs(String.class)).matches();
  }
}
