package dev.tufa.adapter.function;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.alert.Silences;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * {@code SILENCES(table, DESCRIPTOR(time), limit [, DESCRIPTOR(keys)])}: a row when a key has had
 * no row for more than the limit, and one when it has again.
 */
public final class SilencesFunction extends SqlWindowTableFunction {
  public static final SilencesFunction INSTANCE = new SilencesFunction();

  private static final int TIME = 1;
  private static final int KEYS = 3;

  private SilencesFunction() {
    super("SILENCES", new Operands());
  }

  @Override
  public SqlReturnTypeInference getRowTypeInference() {
    return operands -> {
      SqlCallBinding binding = (SqlCallBinding) operands;
      Schema output =
          Silences.schema(
              SqlTypes.schemaOf(binding.getOperandType(0)),
              columns(binding, KEYS),
              columns(binding, TIME).get(0));
      RelDataTypeFactory factory = binding.getTypeFactory();
      RelDataTypeFactory.Builder row = factory.builder();
      output.columns().forEach(c -> row.add(c.name(), SqlTypes.toCalcite(factory, c.type(), true)));
      return row.build();
    };
  }

  private static List<Integer> columns(SqlCallBinding binding, int operand) {
    if (operand >= binding.getOperandCount()) {
      return List.of();
    }
    List<Integer> columns = new ArrayList<>();
    for (SqlNode name : ((SqlCall) binding.operand(operand)).getOperandList()) {
      RelDataTypeField column = TableOperands.column(binding, name);
      if (column == null) {
        throw SourceLocation.of(name)
            .error(ErrorCode.INVALID_QUERY, "DESCRIPTOR must name columns of the table.");
      }
      columns.add(column.getIndex());
    }
    return columns;
  }

  private static final class Operands extends TableOperands {
    Operands() {
      super(
          List.of(PARAM_DATA, PARAM_TIMECOL, PARAM_SIZE, PARAM_KEY),
          KEYS,
          "limit [, DESCRIPTOR(keys)]");
    }

    @Override
    boolean fits(SqlCallBinding binding, int index) {
      return index == KEYS
          ? binding.operand(index).getKind() == SqlKind.DESCRIPTOR
          : SqlTypeUtil.isInterval(binding.getOperandType(index));
    }
  }
}
