package dev.tufa.adapter.type;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DataType.Kind;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.StructKind;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Converts types and values between the engine's form and Calcite's. */
public final class SqlTypes {
  /** The names that other databases give to types. */
  public static final Map<String, DataType> OTHER_SPELLINGS =
      Map.of(
          "TEXT",
          DataType.VARCHAR,
          "STRING",
          DataType.VARCHAR,
          "LONG",
          DataType.BIGINT,
          "BOOL",
          DataType.BOOLEAN,
          "DATETIME",
          DataType.TIMESTAMP,
          "TIMESTAMPTZ",
          DataType.TIMESTAMP);

  /** DECIMAL or NUMERIC without a precision. */
  public static final DataType PLAIN_DECIMAL = DataType.of(Kind.DECIMAL, 38, 12);

  private SqlTypes() {}

  public static JavaTypeFactory newFactory() {
    return new JavaTypeFactoryImpl(TufaTypeSystem.INSTANCE) {
      @Override
      public Charset getDefaultCharset() {
        return StandardCharsets.UTF_8;
      }

      /** Short of digits, Calcite would round. Here a number that is too large is an error. */
      @Override
      public @Nullable RelDataType leastRestrictive(
          List<RelDataType> types, SqlTypeMappingRule rule) {
        RelDataType common = super.leastRestrictive(types, rule);
        if (common == null || !SqlTypeUtil.isDecimal(common)) {
          return common;
        }
        int scale =
            types.stream()
                .filter(SqlTypeUtil::isDecimal)
                .mapToInt(RelDataType::getScale)
                .max()
                .orElse(0);
        return scale <= common.getScale()
            ? common
            : createTypeWithNullability(
                createSqlType(SqlTypeName.DECIMAL, common.getPrecision(), scale),
                common.isNullable());
      }
    };
  }

  public static DataType of(RelDataType type) {
    SqlTypeName name = type.getSqlTypeName();
    if (SqlTypeName.INTERVAL_TYPES.contains(name)) {
      return DataType.of(name.isYearMonth() ? Kind.INTERVAL_MONTHS : Kind.INTERVAL_MILLIS);
    }
    return switch (name) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DATE ->
          DataType.of(Kind.valueOf(name.name()));
      case FLOAT -> DataType.DOUBLE;
      case DECIMAL -> DataType.of(Kind.DECIMAL, type.getPrecision(), type.getScale());
      case VARCHAR -> DataType.of(Kind.VARCHAR, type.getPrecision(), 0);
      case CHAR, NULL -> DataType.VARCHAR;
      case BINARY, VARBINARY -> DataType.of(Kind.VARBINARY);
      case TIME, TIME_WITH_LOCAL_TIME_ZONE -> DataType.of(Kind.TIME);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DataType.of(Kind.TIMESTAMP, type.getPrecision(), 0);
      case ARRAY, MULTISET -> DataType.arrayOf(of(requireNonNull(type.getComponentType())));
      case ROW -> DataType.rowOf(schemaOf(type).columns());
      default -> DataType.of(Kind.ANY);
    };
  }

  public static List<DataType> ofOperands(RexCall call) {
    return call.getOperands().stream().map(operand -> of(operand.getType())).toList();
  }

  public static Schema schemaOf(RelDataType row) {
    return new Schema(
        row.getFieldList().stream()
            .map(
                field ->
                    new Column(field.getName(), of(field.getType()), field.getType().isNullable()))
            .toList());
  }

  public static RelDataType rowType(RelDataTypeFactory factory, Schema schema) {
    RelDataTypeFactory.Builder row = factory.builder();
    schema
        .columns()
        .forEach(
            column -> row.add(column.name(), toCalcite(factory, column.type(), column.nullable())));
    return row.build();
  }

  public static RelDataType toCalcite(RelDataTypeFactory factory, DataType type, boolean nullable) {
    RelDataType plain =
        switch (type.kind()) {
          case DECIMAL ->
              factory.createSqlType(SqlTypeName.DECIMAL, type.precision(), type.scale());
          case INTERVAL_MILLIS -> interval(factory, TimeUnit.SECOND);
          case INTERVAL_MONTHS -> interval(factory, TimeUnit.MONTH);
          case ARRAY -> factory.createArrayType(toCalcite(factory, type.element(), true), -1);
          case ROW ->
              factory
                  .builder()
                  .kind(StructKind.PEEK_FIELDS_NO_EXPAND)
                  .addAll(rowType(factory, new Schema(type.fields())).getFieldList())
                  .build();
          default -> {
            SqlTypeName name = SqlTypeName.valueOf(type.kind().name());
            yield type.precision() < 0
                ? factory.createSqlType(name)
                : factory.createSqlType(name, type.precision());
          }
        };
    return factory.createTypeWithNullability(plain, nullable);
  }

  private static RelDataType interval(RelDataTypeFactory factory, TimeUnit unit) {
    return factory.createSqlIntervalType(new SqlIntervalQualifier(unit, null, SqlParserPos.ZERO));
  }

  /** A stored value as Calcite's generated code holds it. */
  public static @Nullable Object toRuntime(DataType type, @Nullable Object stored) {
    if (stored == null) {
      return null;
    }
    return switch (type.kind()) {
      case DATE, TIME, INTERVAL_MONTHS -> Integer.valueOf(((Long) stored).intValue());
      case TIMESTAMP -> stored;
      case VARBINARY -> new ByteString((byte[]) stored);
      case ARRAY -> Values.mapItems(type, (List<?>) stored, SqlTypes::toRuntime);
      case ROW -> Values.mapItems(type, (List<?>) stored, SqlTypes::toRuntime).toArray();
      default -> Values.toJava(type, stored);
    };
  }

  /** The stored form of a value of Calcite's generated code. */
  public static @Nullable Object fromRuntime(DataType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Long.valueOf((Boolean) value ? 1 : 0);
      case REAL, DOUBLE -> Double.valueOf(((Number) value).doubleValue());
      case DECIMAL -> SqlFunctions.toBigDecimal(value).setScale(type.scale(), RoundingMode.HALF_UP);
      case VARCHAR -> value.toString();
      case VARBINARY -> ((ByteString) value).getBytes();
      case ARRAY, ROW ->
          Values.mapItems(
              type,
              value instanceof Object[] fields ? Arrays.asList(fields) : (List<?>) value,
              SqlTypes::fromRuntime);
      case ANY -> value;
      default -> Long.valueOf(((Number) value).longValue());
    };
  }

  /** The stored value of a literal. */
  public static @Nullable Object valueOf(RexLiteral literal) {
    if (literal.isNull()) {
      return null;
    }
    DataType type = of(literal.getType());
    return switch (type.kind()) {
      case BOOLEAN -> fromRuntime(type, literal.getValueAs(Boolean.class));
      case REAL, DOUBLE, DECIMAL -> fromRuntime(type, literal.getValue4());
      case VARCHAR -> literal.getValueAs(String.class);
      case VARBINARY -> literal.getValueAs(byte[].class);
      case DATE, TIME -> fromRuntime(type, literal.getValueAs(Integer.class));
      case ARRAY, ROW ->
          Values.mapItems(
              type,
              (List<?>) requireNonNull(literal.getValue()),
              (t, item) -> valueOf((RexLiteral) requireNonNull(item)));
      case ANY -> literal.getValue();
      default -> literal.getValueAs(Long.class);
    };
  }
}
