package dev.tufa.server.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.postgres.PgType;
import dev.tufa.server.postgres.wire.Bytes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the values of one column as PostgreSQL would, in text or binary. Not thread-safe. */
public final class ValueWriter {
  private static final Pattern PLAIN_ITEM = Pattern.compile("(?i)(?!null$)[^{},\"\\\\\\s]++");

  private final DataType type;
  private final boolean binary;
  private final boolean isOid;
  private final TimeValues times;
  private final @Nullable ValueWriter items;

  /** Text shows times in this zone, with their offset. */
  public ValueWriter(DataType type, boolean binary, ZoneId zone) {
    this.type = type;
    this.binary = binary;
    isOid = PgType.of(type) == PgType.OID;
    times = new TimeValues(zone);
    items = PgType.isArray(type) ? new ValueWriter(type.element(), binary, zone) : null;
  }

  /** A value after the count of its bytes, which is -1 for NULL. */
  public void writeCounted(Bytes out, Vector values, int row) {
    if (values.isNull(row)) {
      out.int32(-1);
    } else {
      int at = out.extend(4);
      write(out, values, row);
      out.setInt32(at, out.size() - at - 4);
    }
  }

  /** For a row that is not NULL. */
  public void write(Bytes out, Vector values, int row) {
    if (values instanceof LongVector longs) {
      writeLong(out, longs.values[row]);
    } else if (values instanceof DoubleVector doubles) {
      writeDouble(out, doubles.values[row]);
    } else if (values instanceof TextVector texts) {
      out.text(texts.text(row));
    } else {
      writeObject(out, requireNonNull(values.get(row)));
    }
  }

  private void writeLong(Bytes out, long value) {
    if (binary) {
      switch (type.kind()) {
        case BOOLEAN -> out.int8((int) value);
        case TINYINT, SMALLINT -> out.int16((int) value);
        case INTEGER -> out.int32((int) value);
        case DATE -> out.int32(Math.toIntExact(value - TimeValues.EPOCH_DAY));
        case TIME -> out.int64(Math.floorMod(value, Values.MILLIS_PER_DAY) * 1000);
        case TIMESTAMP -> out.int64(Math.multiplyExact(value - TimeValues.EPOCH_MILLIS, 1000));
        case INTERVAL_MILLIS, INTERVAL_MONTHS -> Interval.of(type, value).writeBinary(out);
        default -> {
          if (isOid) {
            out.int32((int) value);
          } else {
            out.int64(value);
          }
        }
      }
    } else {
      switch (type.kind()) {
        case BOOLEAN -> out.int8(value == 0 ? 'f' : 't');
        case DATE -> times.writeDate(out, value);
        case TIME -> TimeValues.writeClock(out, Math.floorMod(value, Values.MILLIS_PER_DAY));
        case TIMESTAMP -> times.writeTimestamp(out, value);
        case INTERVAL_MILLIS, INTERVAL_MONTHS -> Interval.of(type, value).writeText(out);
        default -> out.decimal(value);
      }
    }
  }

  private void writeDouble(Bytes out, double value) {
    boolean single = type.kind() == DataType.Kind.REAL;
    if (binary && single) {
      out.int32(Float.floatToIntBits((float) value));
    } else if (binary) {
      out.int64(Double.doubleToLongBits(value));
    } else if (single) {
      Numbers.writeFloat(out, (float) value);
    } else {
      Numbers.writeDouble(out, value);
    }
  }

  private void writeObject(Bytes out, Object stored) {
    if (items != null) {
      Vector values = Vector.of(type.element(), ((List<?>) stored).size());
      int count = 0;
      for (Object item : (List<?>) stored) {
        values.set(count++, item);
      }
      if (binary) {
        items.writeBinaryArray(out, values, count);
      } else {
        items.writeTextArray(out, values, count);
      }
    } else if (type.kind() == DataType.Kind.DECIMAL && binary) {
      Numbers.writeNumeric(out, (BigDecimal) stored);
    } else if (type.kind() == DataType.Kind.VARBINARY && binary) {
      out.add((byte[]) stored);
    } else {
      out.text((type.kind() == DataType.Kind.VARBINARY ? "\\x" : "") + Values.format(type, stored));
    }
  }

  private void writeBinaryArray(Bytes out, Vector values, int count) {
    out.int32(count == 0 ? 0 : 1);
    out.int32(values.nulls == null ? 0 : 1);
    out.int32(PgType.oidOf(type));
    if (count > 0) {
      out.int32(count);
      out.int32(1);
    }
    for (int i = 0; i < count; i++) {
      writeCounted(out, values, i);
    }
  }

  private void writeTextArray(Bytes out, Vector values, int count) {
    out.int8('{');
    for (int i = 0; i < count; i++) {
      out.text(i == 0 ? "" : ",");
      int start = out.size();
      if (values.isNull(i)) {
        out.text("NULL");
        continue;
      }
      write(out, values, i);
      String item = new String(out.array(), start, out.size() - start, UTF_8);
      if (!PLAIN_ITEM.matcher(item).matches()) {
        out.cutTo(start);
        out.text('"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
      }
    }
    out.int8('}');
  }
}
