package dev.tufa.formats.parquet;

import dev.tufa.formats.rows.Need;
import dev.tufa.streaming.batch.DataType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Rules out a row group by the least and greatest value that its writer noted for a column. */
final class Extremes {
  private Extremes() {}

  static boolean mayMatch(SchemaElement leaf, @Nullable Statistics noted, Need need, int column) {
    if (noted == null || !noted.isSetMin_value() || !noted.isSetMax_value()) {
      return true;
    }
    Object least = stored(leaf, noted.getMin_value());
    Object greatest = stored(leaf, noted.getMax_value());
    return least == null || greatest == null || need.mayMatch(column, least, greatest);
  }

  /** Null if it bounds nothing. */
  private static @Nullable Object stored(SchemaElement leaf, byte[] value) {
    ByteBuffer bytes = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
    Meaning meaning = Meaning.of(leaf);
    if (meaning instanceof Meaning.Whole whole && leaf.type != Type.BOOLEAN) {
      return whole.stored().applyAsLong(leaf.type == Type.INT32 ? bytes.getInt() : bytes.getLong());
    } else if (meaning instanceof Meaning.Floating) {
      double number = leaf.type == Type.FLOAT ? bytes.getFloat() : bytes.getDouble();
      return Double.isNaN(number) ? null : number;
    } else if (meaning.type().equals(DataType.VARCHAR) && leaf.type == Type.BYTE_ARRAY) {
      // Against an end in ASCII, any text compares alike in UTF-8 and in Java.
      String text = new String(value, StandardCharsets.UTF_8);
      return text.chars().allMatch(c -> c < 128) ? text : null;
    }
    return null;
  }
}
