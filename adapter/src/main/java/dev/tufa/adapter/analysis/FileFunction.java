package dev.tufa.adapter.analysis;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.formats.text.DataFile;
import dev.tufa.formats.text.Format;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlLiteral;

/** {@code read_csv('path' [, 'options'])} and {@code read_json}. */
final class FileFunction {
  private FileFunction() {}

  static boolean isOne(SqlCall call) {
    return call.getOperator().isName("read_csv", false)
        || call.getOperator().isName("read_json", false);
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
            access.resolve(arguments.get(0)),
            function.equalsIgnoreCase("read_csv") ? Format.CSV : Format.JSON,
            arguments.size() > 1 ? DataFile.parseOptions(arguments.get(1)) : Map.of());
    Schema schema = file.inferSchema();
    return new RowsRelation(arguments.get(0), schema, () -> Feed.of(file.readOldestFirst(schema)));
  }
}
