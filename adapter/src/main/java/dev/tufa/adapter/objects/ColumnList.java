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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlUserDefinedTypeNameSpec;

/** The bracketed columns of CREATE STREAM and CREATE TABLE, and those of the primary key. */
record ColumnList(Schema columns, List<Integer> key) {
  private static final int MAX_COLUMNS = 2000;

  /** For a stream. */
  static Schema read(SqlReader reader) {
    SourceLocation position = reader.position();
    ColumnList list = readWithKey(reader);
    if (!list.key.isEmpty()) {
      throw position.error(
          ErrorCode.UNSUPPORTED,
          "A stream has no PRIMARY KEY. To leave out rows that repeat, write WITH (deduplicate_by = '%s')."
              .formatted(String.join(", ", list.columns.select(list.key).names())));
    }
    return list.columns;
  }

  static ColumnList readWithKey(SqlReader reader) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<Column> columns = new ArrayList<>();
    List<List<String>> keys = new ArrayList<>();
    SourceLocation position = reader.position();
    reader.bracketed(
        () ->
            acceptKey(reader)
                ? keys.add(reader.bracketed(reader::name))
                : columns.add(readColumn(reader, names, keys)));
    if (keys.size() > 1) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "There can be only one key. For one of several columns, write PRIMARY KEY (a, b) after them.");
    }
    Schema declared = new Schema(List.copyOf(columns));
    List<Integer> key = new ArrayList<>();
    for (String name : keys.isEmpty() ? List.<String>of() : keys.get(0)) {
      int column = declared.indexOf(name);
      if (column < 0 || key.contains(column)) {
        throw position.error(
            ErrorCode.INVALID_QUERY,
            "The PRIMARY KEY names %s%s."
                .formatted(name, column < 0 ? ", which is no column" : " twice"));
      }
      key.add(column);
      columns.set(column, new Column(declared.column(column).name(), declared.type(column), false));
    }
    return new ColumnList(new Schema(columns), List.copyOf(key));
  }

  /** Nothing refers to a key by its name. */
  private static boolean acceptKey(SqlReader reader) {
    if (reader.accept("CONSTRAINT")) {
      reader.name();
      reader.expect("PRIMARY", "KEY");
      return true;
    }
    return reader.accept("PRIMARY", "KEY");
  }

  private static Column readColumn(SqlReader reader, Set<String> names, List<List<String>> keys) {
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
    boolean isKey = reader.accept("PRIMARY", "KEY");
    boolean notNull = reader.accept("NOT", "NULL");
    isKey = isKey || reader.accept("PRIMARY", "KEY");
    reader.refuseIf(
        (notNull || isKey) && reader.isAt("NULL"),
        () -> reader.expected("a comma or a closing bracket"));
    reader.accept("NULL");
    reader.refuseIf(
        reader.isAt("DEFAULT"),
        () ->
            reader
                .position()
                .error(
                    ErrorCode.UNSUPPORTED,
                    "A column has no DEFAULT: one that is left out is NULL. Use coalesce in a view."));
    if (isKey) {
      keys.add(List.of(name));
    }
    return new Column(name, type, !notNull);
  }

  private static DataType readType(SqlReader reader) {
    SourceLocation position = reader.position();
    for (Map.Entry<String, DataType> spelling : SqlTypes.OTHER_SPELLINGS.entrySet()) {
      if (reader.accept(spelling.getKey())) {
        return spelling.getValue().equals(DataType.TIMESTAMP) && reader.accept("(")
            ? readTimestampDigits(reader)
            : spelling.getValue();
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

  private static DataType readTimestampDigits(SqlReader reader) {
    for (int digits = 0; digits <= DataType.TIMESTAMP.precision(); digits++) {
      if (reader.accept(String.valueOf(digits), ")")) {
        return DataType.of(DataType.Kind.TIMESTAMP, digits, 0);
      }
    }
    throw reader.expected("0 to 3 digits of a second, since times are kept in milliseconds");
  }

  static boolean isStorable(DataType type) {
    return type.kind() != DataType.Kind.ANY
        && type.fields().stream().map(Column::type).allMatch(ColumnList::isStorable);
  }
}
