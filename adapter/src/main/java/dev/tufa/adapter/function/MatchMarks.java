package dev.tufa.adapter.function;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.rowpattern.MatchClauses;
import dev.tufa.streaming.rowpattern.MatchTerm;
import dev.tufa.streaming.window.SortKey;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * The calls by which MATCH_RECOGNIZE goes through Calcite as two plain SELECTs. The inner one adds
 * a column for each {@link Term}. The outer one computes the measures from those, and its WHERE is
 * a call of {@link Clauses}.
 */
public final class MatchMarks {
  /** Begins the names of the added columns. */
  public static final String PREFIX = "_match$";

  private MatchMarks() {}

  private abstract static class Mark extends SqlFunction {
    Mark(String name, SqlReturnTypeInference result) {
      super(
          name,
          SqlKind.OTHER_FUNCTION,
          result,
          null,
          OperandTypes.VARIADIC,
          SqlFunctionCategory.SYSTEM);
    }

    /** Calcite's would look for the function by its name. */
    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
      call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
      return validateOperands(validator, scope, call);
    }
  }

  /** What a {@link MatchTerm} reads. Its operands are computed from one row. */
  public static final class Term extends Mark {
    public final Reading reading;

    /** {@code name} tells it from the query's other terms. */
    public Term(String name, Reading reading) {
      super(name, binding -> resultType(reading, binding));
      this.reading = reading;
    }

    private static RelDataType resultType(Reading reading, SqlOperatorBinding binding) {
      RelDataTypeFactory types = binding.getTypeFactory();
      return switch (reading.kind) {
        case AGGREGATE -> CatalogFunction.resultType(requireNonNull(reading.aggregate), binding);
        case CLASSIFIER -> SqlTypes.toCalcite(types, DataType.VARCHAR, true);
        case MATCH_NUMBER -> SqlTypes.toCalcite(types, DataType.BIGINT, true);
        default -> SqlTypes.toCalcite(types, SqlTypes.of(binding.getOperandType(0)), true);
      };
    }
  }

  /** See {@link MatchTerm}. */
  public record Reading(
      MatchTerm.Kind kind,
      long variables,
      int offset,
      @Nullable FunctionDefinition aggregate,
      boolean isDistinct,
      boolean isFinal,
      boolean isMeasure) {}

  /** Its operands are the keys, the order's columns, and each variable's condition. */
  public static final class Clauses extends Mark {
    public final MatchClauses clauses;
    public final int keyCount;

    /** The columns number the order's operands. */
    public final List<SortKey> order;

    private final List<String> shownFirst;

    public Clauses(
        MatchClauses clauses, int keyCount, List<SortKey> order, List<String> shownFirst) {
      super("MATCH_RECOGNIZE", ReturnTypes.BOOLEAN);
      this.clauses = clauses;
      this.keyCount = keyCount;
      this.order = order;
      this.shownFirst = shownFirst;
    }

    /** Whether the * of ALL ROWS PER MATCH leaves out a column. */
    public boolean hides(String column) {
      return column.startsWith(PREFIX) || shownFirst.stream().anyMatch(column::equalsIgnoreCase);
    }
  }
}
