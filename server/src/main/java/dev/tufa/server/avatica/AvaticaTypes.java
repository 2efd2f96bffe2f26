package dev.tufa.server.avatica;

import dev.tufa.jdbc.value.JdbcType;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.AvaticaParameter;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.ColumnMetaData.Rep;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/** Our types and values as Avatica has them. What its clients cannot all read is sent as text. */
final class AvaticaTypes {
  private AvaticaTypes() {}

  static Meta.Signature signature(String sql, Schema columns, Schema parameters) {
    return Meta.Signature.create(
        IntStream.range(0, columns.size()).mapToObj(i -> column(i, columns.column(i))).toList(),
        sql,
        IntStream.range(0, parameters.size())
            .mapToObj(i -> parameter(i, parameters.type(i)))
            .toList(),
        Meta.CursorFactory.LIST,
        Meta.StatementType.SELECT);
  }

  private static boolean isSentAsText(DataType type) {
    return switch (type.kind()) {
      case ROW, ANY -> true;
      case ARRAY -> !type.element().isNumeric() && type.element().kind() != DataType.Kind.VARCHAR;
      default -> false;
    };
  }

  /** Avatica puts a REAL's bits in a field that its Python and Go clients do not read. */
  private static DataType widened(DataType type) {
    return switch (type.kind()) {
      case REAL -> DataType.DOUBLE;
      case ARRAY -> DataType.arrayOf(widened(type.element()));
      default -> type;
    };
  }

  private static ColumnMetaData column(int ordinal, Column column) {
    DataType type = isSentAsText(column.type()) ? DataType.VARCHAR : widened(column.type());
    JdbcType jdbc = JdbcType.of(type);
    // Avatica takes a time's precision to be the digits of its fraction.
    boolean time = jdbc.code() == Types.TIME || jdbc.code() == Types.TIMESTAMP;
    return new ColumnMetaData(
        ordinal,
        false,
        jdbc.code() == Types.VARCHAR,
        true,
        false,
        column.nullable() ? 1 : 0,
        true,
        jdbc.displaySize(),
        column.name(),
        column.name(),
        "",
        time ? jdbc.scale() : jdbc.precision(),
        jdbc.scale(),
        "",
        "",
        avaticaType(type, false),
        true,
        false,
        false,
        jdbc.javaClass().getName());
  }

  private static ColumnMetaData.AvaticaType avaticaType(DataType type, boolean inArray) {
    JdbcType jdbc = JdbcType.of(type);
    if (type.kind() == DataType.Kind.ARRAY) {
      return ColumnMetaData.array(avaticaType(type.element(), true), jdbc.name(), Rep.ARRAY);
    }
    // Apache's driver turns a column's numeric Rep into NUMBER by itself, but not an item's.
    return ColumnMetaData.scalar(
        jdbc.code(), jdbc.name(), inArray && type.isNumeric() ? Rep.NUMBER : rep(type));
  }

  private static Rep rep(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Rep.BOOLEAN;
      case TINYINT -> Rep.BYTE;
      case SMALLINT -> Rep.SHORT;
      case INTEGER, DATE, TIME -> Rep.INTEGER;
      case DOUBLE -> Rep.DOUBLE;
      case DECIMAL -> Rep.NUMBER;
      case VARCHAR -> Rep.STRING;
      case VARBINARY -> Rep.BYTE_STRING;
      default -> Rep.LONG;
    };
  }

  private static AvaticaParameter parameter(int ordinal, DataType type) {
    JdbcType jdbc = JdbcType.of(type);
    return new AvaticaParameter(
        type.isNumeric(),
        jdbc.precision(),
        jdbc.scale(),
        jdbc.code(),
        jdbc.name(),
        jdbc.javaClass().getName(),
        "?" + (ordinal + 1));
  }

  static List<@Nullable Object> row(Schema columns, Batch rows, int row, AvaticaFormat format) {
    List<@Nullable Object> values = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      values.add(value(columns.type(i), rows.column(i).get(row), format));
    }
    return values;
  }

  private static @Nullable Object value(
      DataType type, @Nullable Object stored, AvaticaFormat format) {
    if (stored == null) {
      return null;
    } else if (isSentAsText(type)) {
      return Values.format(type, stored);
    } else if (stored instanceof Double number && !Double.isFinite(number)) {
      return format.nonFinite(number);
    }
    return switch (type.kind()) {
      case TIMESTAMP -> stored;
      // By its digits, so that 0.1 does not become 0.10000000149.
      case REAL -> Double.valueOf(Float.toString(((Double) stored).floatValue()));
      case DATE, TIME -> Integer.valueOf(((Long) stored).intValue());
      case ARRAY ->
          Values.mapItems(
              type, (List<?>) stored, (itemType, item) -> value(itemType, item, format));
      default -> Values.toJava(type, stored);
    };
  }

  /** A parameter in a form that {@link Values#store} takes. */
  static @Nullable Object toJava(TypedValue parameter) {
    Object value = parameter.value;
    if (value instanceof List<?> items) {
      return items.stream()
          .map(item -> item instanceof TypedValue typed ? toJava(typed) : item)
          .toList();
    }
    return value == null
        ? null
        : switch (parameter.type) {
          case JAVA_SQL_DATE -> Values.toJava(DataType.DATE, ((Number) value).longValue());
          case JAVA_SQL_TIME ->
              Values.toJava(DataType.of(DataType.Kind.TIME), ((Number) value).longValue());
          case JAVA_SQL_TIMESTAMP, JAVA_UTIL_DATE ->
              Values.toJava(DataType.TIMESTAMP, ((Number) value).longValue());
          case BYTE_STRING -> Base64.getDecoder().decode((String) value);
          default -> value;
        };
  }
}
