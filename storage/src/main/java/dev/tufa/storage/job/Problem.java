package dev.tufa.storage.job;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.RowProblems;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A row or a message that could not be treated like the others.
 *
 * @param offset the row's offset in the source, where it is known
 * @param time the row's time in milliseconds since 1970, where it is known
 * @param clock about when it arrived
 */
public record Problem(
    Kind kind, @Nullable Long offset, @Nullable Long time, long clock, String text, String cause) {
  /** The cause of a late row. */
  public static final String MOVED_ON = "Its key had moved on.";

  private static final int MAX_TEXT_LENGTH = 1000;

  /** What was wrong. */
  public enum Kind {
    LATE,
    STRAY,
    REJECTED
  }

  public Problem {
    text = shorten(text);
    cause = shorten(cause);
  }

  public static Problem stray(List<@Nullable Object> key, long time, long clock) {
    String text = key.stream().map(String::valueOf).collect(Collectors.joining(", "));
    String cause = "Its date was far from those of its key's other rows.";
    Long known = time == RowProblems.UNKNOWN_TIME ? null : time;
    return new Problem(Kind.STRAY, null, known, clock, text, cause);
  }

  /** A row as its columns' names and values. */
  public static String textOf(Schema schema, Batch rows, int row) {
    StringJoiner text = new StringJoiner(", ");
    for (int i = 0; i < schema.size(); i++) {
      Object value = rows.column(i).get(row);
      text.add(
          schema.column(i).name()
              + "="
              + (value == null ? "NULL" : Values.format(schema.type(i), value)));
    }
    return text.toString();
  }

  public static String causeOf(Throwable failure) {
    String message = failure.getMessage();
    boolean speaks = failure instanceof TufaException || failure instanceof ArithmeticException;
    return speaks && message != null ? message : failure.toString();
  }

  private static String shorten(String text) {
    if (text.length() <= MAX_TEXT_LENGTH) {
      return text;
    }
    int end = MAX_TEXT_LENGTH - 3;
    return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + "...";
  }

  void write(DataOutput out) throws IOException {
    out.writeByte(kind.ordinal());
    ValueCodec.write(out, DataType.BIGINT, offset);
    ValueCodec.write(out, DataType.BIGINT, time);
    out.writeLong(clock);
    out.writeUTF(text);
    out.writeUTF(cause);
  }

  static Problem read(DataInput in) throws IOException {
    return new Problem(
        Kind.values()[in.readByte()],
        (Long) ValueCodec.read(in, DataType.BIGINT),
        (Long) ValueCodec.read(in, DataType.BIGINT),
        in.readLong(),
        in.readUTF(),
        in.readUTF());
  }
}
