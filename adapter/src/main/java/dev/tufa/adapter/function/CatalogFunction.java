package dev.tufa.adapter.function;

import dev.tufa.adapter.parse.Literals;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.FunctionDefinition;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCallBinding;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;
import org.apache.calcite.util.Optionality;

/** One of the engine's aggregate or window functions, as Calcite's validator sees it. */
final class CatalogFunction extends SqlUserDefinedAggFunction {

  CatalogFunction(String name, FunctionDefinition definition) {
    this(name, definition, binding -> resultType(definition, binding));
  }

  CatalogFunction(String name, FunctionDefinition definition, SqlReturnTypeInference resultType) {
    super(
        new SqlIdentifier(name, SqlParserPos.ZERO),
        SqlKind.OTHER_FUNCTION,
        resultType,
        null,
        new AnyOperands(definition.minArguments(), definition.maxArguments()),
        new BoxedAggregate.Implementation(definition, definition.maxArguments()),
        false,
        false,
        Optionality.OPTIONAL);
  }

  static RelDataType resultType(FunctionDefinition definition, SqlOperatorBinding binding) {
    List<Argument> arguments =
        IntStream.range(0, binding.getOperandCount()).mapToObj(i -> argument(binding, i)).toList();
    try {
      DataType result =
          binding instanceof SqlCallBinding
              ? definition.resultType(arguments)
              : typeWithoutConstants(definition, arguments);
      return SqlTypes.toCalcite(binding.getTypeFactory(), result, true);
    } catch (TufaException e) {
      throw SourceLocation.of(((SqlCallBinding) binding).getCall()).error(e.code(), e.getMessage());
    }
  }

  /** Calcite also asks for a type where it shows no constants. What needs them returns a DOUBLE. */
  static DataType typeWithoutConstants(FunctionDefinition definition, List<Argument> arguments) {
    try {
      return definition.resultType(arguments);
    } catch (TufaException e) {
      return DataType.DOUBLE;
    }
  }

  private static Argument argument(SqlOperatorBinding binding, int index) {
    DataType type = SqlTypes.of(binding.getOperandType(index));
    if (binding instanceof RexCallBinding call
        && call.operands().get(index) instanceof RexLiteral literal) {
      return Argument.ofConstant(type, SqlTypes.valueOf(literal));
    }
    if (binding instanceof SqlCallBinding call
        && call.operand(index) instanceof SqlLiteral literal) {
      return Argument.ofConstant(type, Values.store(type, Literals.toJava(literal)));
    }
    return Argument.ofColumn(type, index);
  }
}
