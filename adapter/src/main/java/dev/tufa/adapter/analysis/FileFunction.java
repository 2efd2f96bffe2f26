package dev.tufa.adapter.analysis;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.file.FileFormat;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlLiteral;

/** {@code read_csv('path' [, 'options'])}, {@code read_json} and {@code read_parquet}. */
final class FileFunction {
  private FileFunction() {}

  static boolean isOne(SqlCall call) {
    return call.getOperator().getName().matches("(?i)read_(csv|json|parquet)");
  }

  static Relation open(SqlCall call, FileAccess access) {
    String function = call.getOperator().getName();
    if (call.operandCount() < 1
        || call.operandCount() > 2
        || !call.getOperandList().stream().allMatch(SqlCharStringLiteral.class::isInstance)) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.INVALID_PARAMETER,
              function + " takes a path and, optionally, options, each in single quotes.");
    }
    List<String> arguments =
        call.getOperandList().stream()
            .map(operand -> ((SqlLiteral) operand).getValueAs(String.class))
            .toList();
    DataFile file =
        DataFile.of(
            arguments.get(0),
            access::resolve,
            FileFormat.valueOf(function.substring("read_".length()).toUpperCase(Locale.ROOT)),
            arguments.size() > 1 ? DataFile.parseOptions(arguments.get(1)) : Map.of());
    Schema schema = file.inferSchema();
    RowsRelation.Selective rows = need -> Feed.of(file.readOldestFirst(schema, need));
    return new RowsRelation(arguments.get(0), schema, rows);
  }
}
