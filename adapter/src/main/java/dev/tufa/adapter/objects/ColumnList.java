package dev.tufa.adapter.objects;

import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlUserDefinedTypeNameSpec;

/** Reads the bracketed columns of CREATE STREAM and CREATE TABLE. */
final class ColumnList {
  private static final int MAX_COLUMNS = 2000;

  private ColumnList() {}

  static Schema read(SqlReader reader) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    return new Schema(
        reader.bracketed(
            () -> {
              SourceLocation position = reader.position();
              String name = reader.name();
              if (name.equalsIgnoreCase(StreamRelation.OFFSET) || !names.add(name)) {
                throw position.error(
                    ErrorCode.DUPLICATE_OBJECT,
                    "There is already a column " + name + ". Choose another name.");
              }
              if (names.size() > MAX_COLUMNS) {
                throw position.error(
                    ErrorCode.LIMIT_EXCEEDED, "There may be at most " + MAX_COLUMNS + " columns.");
              }
              DataType type = readType(reader);
              boolean notNull = reader.accept("NOT", "NULL");
              reader.refuseIf(
                  notNull && reader.isAt("NULL"),
                  () -> reader.expected("a comma or a closing bracket"));
              reader.accept("NULL");
              return new Column(name, type, !notNull);
            }));
  }

  private static DataType readType(SqlReader reader) {
    SourceLocation position = reader.position();
    for (Map.Entry<String, DataType> spelling : SqlTypes.OTHER_SPELLINGS.entrySet()) {
      if (reader.accept(spelling.getKey())) {
        return spelling.getValue();
      }
    }
    SqlDataTypeSpec written = reader.type();
    DataType type =
        written.getTypeNameSpec() instanceof SqlUserDefinedTypeNameSpec
            ? null
            : Analyzer.typeOf(written);
    if (type == null || !isStorable(type)) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "A column cannot have the type "
              + written.getTypeName()
              + ". Use BOOLEAN, INTEGER, BIGINT, DOUBLE, DECIMAL, VARCHAR, VARBINARY, DATE, TIME, TIMESTAMP or an ARRAY.");
    }
    return type;
  }

  static boolean isStorable(DataType type) {
    return type.kind() != DataType.Kind.ANY
        && type.fields().stream().map(Column::type).allMatch(ColumnList::isStorable);
  }
}
