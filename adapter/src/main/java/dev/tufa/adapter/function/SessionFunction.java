package dev.tufa.adapter.function;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** {@code SESSION(table, DESCRIPTOR(time) [, DESCRIPTOR(keys)], gap)}. */
public final class SessionFunction extends SqlWindowTableFunction {
  public static final SessionFunction INSTANCE = new SessionFunction();

  private SessionFunction() {
    super("SESSION", new Operands());
  }

  @Override
  public SqlReturnTypeInference getRowTypeInference() {
    return WindowTableFunction.TUMBLE.getRowTypeInference();
  }

  private static final class Operands extends TableOperands {
    Operands() {
      super(
          List.of(PARAM_DATA, PARAM_TIMECOL, PARAM_KEY, PARAM_SIZE), 3, "[DESCRIPTOR(keys),] gap");
    }

    @Override
    boolean fits(SqlCallBinding binding, int index) {
      return index == binding.getOperandCount() - 1
          ? SqlTypeUtil.isInterval(binding.getOperandType(index))
          : binding.operand(index) instanceof SqlCall keys
              && keys.getKind() == SqlKind.DESCRIPTOR
              && keys.getOperandList().stream().allMatch(name -> column(binding, name) != null);
    }
  }
}
