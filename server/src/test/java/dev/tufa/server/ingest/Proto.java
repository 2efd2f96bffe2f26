package dev.tufa.server.ingest;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes protobuf with Google's encoder, for requests that no real sender would make. */
final class Proto {
  private Proto() {}

  /**
   * Field numbers and values take turns. A value is a String, a Double, a whole number or bytes.
   */
  static byte[] message(Object... fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      for (int i = 0; i < fields.length; i += 2) {
        int number = (Integer) fields[i];
        if (fields[i + 1] instanceof String text) {
          out.writeString(number, text);
        } else if (fields[i + 1] instanceof Double real) {
          out.writeDouble(number, real);
        } else if (fields[i + 1] instanceof Number whole) {
          out.writeInt64(number, whole.longValue());
        } else {
          out.writeByteArray(number, (byte[]) fields[i + 1]);
        }
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
