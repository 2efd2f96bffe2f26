package dev.tufa.adapter.function;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperandCountRange;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlOperandMetadata;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The operands of a table function that begins with a table and the DESCRIPTOR of its time. */
abstract class TableOperands implements SqlOperandMetadata {
  final int required;
  private final List<String> names;
  private final String signature;

  /** {@code signature} shows the operands after those two. */
  TableOperands(List<String> names, int required, String signature) {
    this.names = names;
    this.required = required;
    this.signature = signature;
  }

  /** Whether a later operand is of the right kind. */
  abstract boolean fits(SqlCallBinding binding, int index);

  /** The table's column that an item of a DESCRIPTOR names, if there is one. */
  static @Nullable RelDataTypeField column(SqlCallBinding binding, SqlNode name) {
    return name instanceof SqlIdentifier id && id.isSimple()
        ? binding.getOperandType(0).getField(id.getSimple(), false, false)
        : null;
  }

  @Override
  public final boolean checkOperandTypes(SqlCallBinding binding, boolean throwOnFailure) {
    if (!binding.getOperandType(0).isStruct()
        || binding.operand(1).getKind() != SqlKind.DESCRIPTOR
        || !IntStream.range(2, binding.getOperandCount())
            .allMatch(i -> binding.operand(i).getKind() == SqlKind.DEFAULT || fits(binding, i))) {
      throw binding.newValidationSignatureError();
    }
    SqlNode name = ((SqlCall) binding.operand(1)).operand(0);
    RelDataTypeField time = column(binding, name);
    if (time == null
        || !(SqlTypeUtil.isTimestamp(time.getType()) || SqlTypeUtil.isDate(time.getType()))) {
      throw SourceLocation.of(name)
          .error(
              ErrorCode.INVALID_QUERY,
              "DESCRIPTOR must name a TIMESTAMP or DATE column of the table.");
    }
    return true;
  }

  @Override
  public final SqlOperandCountRange getOperandCountRange() {
    return SqlOperandCountRanges.between(required, names.size());
  }

  @Override
  public final boolean isOptional(int index) {
    return index >= required;
  }

  @Override
  public final String getAllowedSignatures(SqlOperator operator, String name) {
    return name + "(TABLE name, DESCRIPTOR(time), " + signature + ")";
  }

  @Override
  public final List<RelDataType> paramTypes(RelDataTypeFactory factory) {
    return Collections.nCopies(names.size(), factory.createSqlType(SqlTypeName.ANY));
  }

  @Override
  public final List<String> paramNames() {
    return names;
  }
}
