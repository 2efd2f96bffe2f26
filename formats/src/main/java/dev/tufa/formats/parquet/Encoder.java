package dev.tufa.formats.parquet;

import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.jspecify.annotations.Nullable;

/** How each of Tufa's types is written. */
final class Encoder {
  private static final int MAX_LONG_DIGITS = 18;
  private static final String LIST = "list";

  private Encoder() {}

  static Field fieldOf(Column column) {
    DataType type = column.type();
    SchemaElement element =
        new SchemaElement(column.name()).setRepetition_type(FieldRepetitionType.OPTIONAL);
    List<Field> members = type.fields().stream().map(Encoder::fieldOf).toList();
    return switch (type.kind()) {
      case ROW -> group(element, members);
      case ARRAY ->
          group(
              element.setConverted_type(ConvertedType.LIST),
              List.of(
                  group(
                      new SchemaElement(LIST).setRepetition_type(FieldRepetitionType.REPEATED),
                      members)));
      default -> new Field(leaf(element, type), List.of());
    };
  }

  static Field group(SchemaElement element, List<Field> children) {
    if (children.stream().map(Field::name).distinct().count() < children.size()) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          "Parquet needs another name for each column. Rename one with AS.");
    }
    return new Field(element.setNum_children(children.size()), children);
  }

  private static SchemaElement leaf(SchemaElement element, DataType type) {
    TimeUnit millis = TimeUnit.MILLIS(new MilliSeconds());
    return switch (type.kind()) {
      case BOOLEAN -> element.setType(Type.BOOLEAN);
      case TINYINT -> element.setType(Type.INT32).setConverted_type(ConvertedType.INT_8);
      case SMALLINT -> element.setType(Type.INT32).setConverted_type(ConvertedType.INT_16);
      case INTEGER -> element.setType(Type.INT32);
      case BIGINT -> element.setType(Type.INT64);
      case REAL -> element.setType(Type.FLOAT);
      case DOUBLE -> element.setType(Type.DOUBLE);
      case VARCHAR -> element.setType(Type.BYTE_ARRAY).setConverted_type(ConvertedType.UTF8);
      case VARBINARY -> element.setType(Type.BYTE_ARRAY);
      case DATE -> element.setType(Type.INT32).setConverted_type(ConvertedType.DATE);
      case TIME ->
          element
              .setType(Type.INT32)
              .setConverted_type(ConvertedType.TIME_MILLIS)
              .setLogicalType(LogicalType.TIME(new TimeType(false, millis)));
      case TIMESTAMP ->
          element
              .setType(Type.INT64)
              .setConverted_type(ConvertedType.TIMESTAMP_MILLIS)
              .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(false, millis)));
      case DECIMAL ->
          (type.precision() <= MAX_LONG_DIGITS
                  ? element.setType(Type.INT64)
                  : element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(16))
              .setConverted_type(ConvertedType.DECIMAL)
              .setPrecision(type.precision())
              .setScale(type.scale());
      default ->
          throw new TufaException(
              ErrorCode.UNSUPPORTED,
              "Parquet has no type for the column '%s'. CAST it to a number or to text."
                  .formatted(element.name));
    };
  }

  /** Writes the field at {@code index} of a group, unless it is NULL. */
  static void write(RecordConsumer out, Column field, int index, @Nullable Object value) {
    if (value == null) {
      return;
    }
    DataType type = field.type();
    out.startField(field.name(), index);
    switch (type.kind()) {
      case BOOLEAN -> out.addBoolean((Long) value != 0);
      case TINYINT, SMALLINT, INTEGER, DATE, TIME -> out.addInteger(Math.toIntExact((Long) value));
      case REAL -> out.addFloat(((Double) value).floatValue());
      case DOUBLE -> out.addDouble((Double) value);
      case VARCHAR -> out.addBinary(Binary.fromString((String) value));
      case VARBINARY -> out.addBinary(Binary.fromConstantByteArray((byte[]) value));
      case DECIMAL ->
          writeDecimal(out, type, ((BigDecimal) value).setScale(type.scale()).unscaledValue());
      case ROW -> writeGroup(out, type.fields(), (List<?>) value);
      case ARRAY -> writeList(out, type, (List<?>) value);
      default -> out.addLong((Long) value);
    }
    out.endField(field.name(), index);
  }

  private static void writeDecimal(RecordConsumer out, DataType type, BigInteger unscaled) {
    if (type.precision() <= MAX_LONG_DIGITS) {
      out.addLong(unscaled.longValueExact());
    } else {
      ByteBuffer bytes =
          ByteBuffer.allocate(16)
              .putLong(unscaled.shiftRight(64).longValueExact())
              .putLong(unscaled.longValue());
      out.addBinary(Binary.fromConstantByteArray(bytes.array()));
    }
  }

  private static void writeGroup(RecordConsumer out, List<Column> fields, List<?> values) {
    out.startGroup();
    for (int i = 0; i < fields.size(); i++) {
      write(out, fields.get(i), i, values.get(i));
    }
    out.endGroup();
  }

  private static void writeList(RecordConsumer out, DataType type, List<?> items) {
    out.startGroup();
    if (!items.isEmpty()) {
      out.startField(LIST, 0);
      for (int i = 0; i < items.size(); i++) {
        writeGroup(out, type.fields(), items.subList(i, i + 1));
      }
      out.endField(LIST, 0);
    }
    out.endGroup();
  }
}
