package dev.tufa.adapter.function;

import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * {@code HOP(table, DESCRIPTOR(time), step, size [, origin] [, zone] [, empty [, later [,
 * later]]])}, and TUMBLE, which has no step. Beyond Calcite's, they take a DATE column, a TIMESTAMP
 * as the origin, a calendar's zone, and the numbers of {@link
 * dev.tufa.streaming.aggregate.EmptyWindows}.
 */
public final class WindowTableFunction extends SqlWindowTableFunction {
  public static final WindowTableFunction TUMBLE =
      new WindowTableFunction("TUMBLE", List.of(PARAM_SIZE));
  public static final WindowTableFunction HOP =
      new WindowTableFunction("HOP", List.of(PARAM_SLIDE, PARAM_SIZE));

  private WindowTableFunction(String name, List<String> lengths) {
    super(name, new Operands(lengths));
  }

  @Override
  public SqlReturnTypeInference getRowTypeInference() {
    return binding ->
        binding
            .getTypeFactory()
            .builder()
            .addAll(binding.getOperandType(0).getFieldList())
            .add("window_start", SqlTypeName.TIMESTAMP, 3)
            .add("window_end", SqlTypeName.TIMESTAMP, 3)
            .build();
  }

  private static final class Operands extends TableOperands {
    Operands(List<String> lengths) {
      super(
          Stream.of(
                  List.of(PARAM_DATA, PARAM_TIMECOL),
                  lengths,
                  List.of(PARAM_OFFSET, "ZONE", "EMPTY", "LATER", "LATER2"))
              .flatMap(List::stream)
              .toList(),
          2 + lengths.size(),
          (lengths.size() == 2 ? "step, " : "") + "size [, origin] [, 'zone']");
    }

    @Override
    boolean fits(SqlCallBinding binding, int index) {
      RelDataType type = binding.getOperandType(index);
      if (index >= required && SqlTypeUtil.isIntType(type)) {
        return true;
      }
      return index > required
          ? index == required + 1 && SqlTypeUtil.isCharacter(type)
          : SqlTypeUtil.isInterval(type)
              || (index == required
                  && (SqlTypeUtil.isTimestamp(type)
                      || (SqlTypeUtil.isCharacter(type)
                          && binding.getOperandCount() == index + 1)));
    }
  }
}
