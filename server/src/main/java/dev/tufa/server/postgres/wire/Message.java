package dev.tufa.server.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from a client. Reading past its end throws a {@link BufferUnderflowException}. */
public record Message(char type, ByteBuffer body) {
  public int int32() {
    return body.getInt();
  }

  public int count16() {
    return Short.toUnsignedInt(body.getShort());
  }

  /** Text that ends with a zero byte. */
  public String string() {
    int start = body.position();
    while (body.get() != 0) {}
    return utf8(body.slice(start, body.position() - 1 - start));
  }

  /** Bytes after their count, which is -1 for NULL. */
  public @Nullable ByteBuffer value() {
    return value(body);
  }

  public static @Nullable ByteBuffer value(ByteBuffer source) {
    int length = source.getInt();
    if (length == -1) {
      return null;
    } else if (length < 0 || length > source.remaining()) {
      throw new BufferUnderflowException();
    }
    source.position(source.position() + length);
    return source.slice(source.position() - length, length);
  }

  /** A count, and so many codes of 0 for text or 1 for binary. */
  public Formats formats() {
    int count = count16();
    List<Boolean> binary = new ArrayList<>();
    while (binary.size() < count) {
      int code = count16();
      if (code > 1) {
        throw PgError.violation("There is no format " + code + ".");
      }
      binary.add(code == 1);
    }
    return new Formats(binary);
  }

  public static String utf8(ByteBuffer bytes) {
    int from = bytes.arrayOffset() + bytes.position();
    int to = from + bytes.remaining();
    bytes.position(bytes.limit());
    return utf8(bytes.array(), from, to);
  }

  public static String utf8(byte[] bytes, int from, int to) {
    if (!Utf8.isWellFormed(bytes, from, to - from)) {
      throw new PgError("22021", "The text is not UTF-8.");
    }
    return new String(bytes, from, to - from, UTF_8);
  }
}
