package dev.tufa.formats.parquet;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DataType.Kind;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.io.api.Binary;

/** What the values of a leaf are in Tufa, and how each becomes its stored form. */
sealed interface Meaning {
  int MAX_DIGITS = 38;
  long JULIAN_DAY_OF_1970 = 2_440_588;

  DataType type();

  /** Booleans, integers and times. */
  record Whole(DataType type, LongUnaryOperator stored) implements Meaning {}

  record Floating(DataType type) implements Meaning {}

  /** Integers that are DECIMAL. */
  record Scaled(DataType type, LongFunction<BigDecimal> stored) implements Meaning {}

  record Bytes(DataType type, Function<Binary, Object> stored) implements Meaning {}

  /** Fails with the name of a type that Tufa lacks. */
  static Meaning of(SchemaElement leaf) {
    LogicalType logical = leaf.isSetLogicalType() ? leaf.logicalType : new LogicalType();
    if (logical.isSetDECIMAL() || leaf.converted_type == ConvertedType.DECIMAL) {
      return logical.isSetDECIMAL()
          ? decimal(leaf, logical.getDECIMAL().precision, logical.getDECIMAL().scale)
          : decimal(leaf, leaf.precision, leaf.scale);
    } else if (logical.isSetTIMESTAMP()) {
      return time(DataType.TIMESTAMP, perMilli(logical.getTIMESTAMP().unit));
    } else if (logical.isSetTIME()) {
      return time(DataType.of(Kind.TIME, 3, 0), perMilli(logical.getTIME().unit));
    } else if (logical.isSetINTEGER()) {
      return integer(logical.getINTEGER().bitWidth, logical.getINTEGER().isSigned);
    }
    String name =
        logical.isSet()
            ? logical.getSetField().name()
            : leaf.isSetConverted_type() ? leaf.converted_type.name() : "UNKNOWN";
    return switch (name) {
      case "STRING", "UTF8", "ENUM", "JSON" ->
          new Bytes(DataType.VARCHAR, Binary::toStringUsingUTF8);
      case "UUID" -> new Bytes(DataType.VARCHAR, Meaning::uuid);
      case "DATE" -> new Whole(DataType.DATE, days -> days);
      case "TIMESTAMP_MILLIS", "TIMESTAMP_MICROS" ->
          time(DataType.TIMESTAMP, name.endsWith("MICROS") ? 1000 : 1);
      case "TIME_MILLIS", "TIME_MICROS" ->
          time(DataType.of(Kind.TIME, 3, 0), name.endsWith("MICROS") ? 1000 : 1);
      case "INT_8", "INT_16", "INT_32", "INT_64", "UINT_8", "UINT_16", "UINT_32", "UINT_64" ->
          integer(Integer.parseInt(name.substring(name.indexOf('_') + 1)), name.startsWith("I"));
      case "UNKNOWN", "BSON" -> plain(leaf);
      default -> throw lacking(name);
    };
  }

  static TufaException lacking(String type) {
    return new TufaException(ErrorCode.UNSUPPORTED, type);
  }

  private static Meaning plain(SchemaElement leaf) {
    return switch (leaf.type) {
      case BOOLEAN -> new Whole(DataType.BOOLEAN, value -> value);
      case INT32 -> integer(32, true);
      case INT64 -> integer(64, true);
      case INT96 -> new Bytes(DataType.TIMESTAMP, Meaning::julianMillis);
      case FLOAT -> new Floating(DataType.of(Kind.REAL));
      case DOUBLE -> new Floating(DataType.DOUBLE);
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          new Bytes(DataType.of(Kind.VARBINARY), Binary::getBytes);
    };
  }

  /** An unsigned integer takes the next wider type. */
  private static Meaning integer(int bits, boolean signed) {
    if (!signed && bits == 64) {
      return new Scaled(
          DataType.of(Kind.DECIMAL, 20, 0), value -> new BigDecimal(Long.toUnsignedString(value)));
    }
    Kind kind =
        switch (signed ? bits : 2 * bits) {
          case 8 -> Kind.TINYINT;
          case 16 -> Kind.SMALLINT;
          case 32 -> Kind.INTEGER;
          default -> Kind.BIGINT;
        };
    long mask = signed ? -1 : (1L << bits) - 1;
    return new Whole(DataType.of(kind), value -> value & mask);
  }

  private static Meaning decimal(SchemaElement leaf, int precision, int scale) {
    if (precision > MAX_DIGITS || scale < 0 || scale > precision) {
      throw lacking("DECIMAL(%d, %d)".formatted(precision, scale));
    }
    DataType type = DataType.of(Kind.DECIMAL, precision, scale);
    return plain(leaf) instanceof Whole
        ? new Scaled(type, value -> BigDecimal.valueOf(value, scale))
        : new Bytes(type, bytes -> new BigDecimal(new BigInteger(bytes.getBytes()), scale));
  }

  private static Meaning time(DataType type, int perMilli) {
    return new Whole(type, value -> Math.floorDiv(value, perMilli));
  }

  private static int perMilli(TimeUnit unit) {
    return unit.isSetMILLIS() ? 1 : unit.isSetMICROS() ? 1000 : 1_000_000;
  }

  /** Spark's and Impala's form: nanoseconds of the day, and then the Julian day. */
  private static long julianMillis(Binary value) {
    ByteBuffer bytes = value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long millis = Math.floorDiv(bytes.getLong(), 1_000_000);
    return (bytes.getInt() - JULIAN_DAY_OF_1970) * Values.MILLIS_PER_DAY + millis;
  }

  private static String uuid(Binary value) {
    ByteBuffer bytes = value.toByteBuffer();
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }
}
