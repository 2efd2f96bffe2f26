package dev.tufa.adapter.function;

import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.util.Optionality;

/** {@code segment_number(x) OVER (...)}: which stretch of its whole series a row lies in. */
public final class SegmentNumber extends SqlAggFunction {
  public static final SegmentNumber INSTANCE = new SegmentNumber();

  private SegmentNumber() {
    super(
        "segment_number",
        null,
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.BIGINT,
        null,
        OperandTypes.NUMERIC,
        SqlFunctionCategory.NUMERIC,
        false,
        true,
        Optionality.FORBIDDEN);
  }

  @Override
  public boolean allowsFraming() {
    return false;
  }

  @Override
  public boolean isQuantifierAllowed() {
    return false;
  }

  @Override
  public boolean allowsFilter() {
    return false;
  }
}
