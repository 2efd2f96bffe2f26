package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.ValueCodec;
import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/**
 * {@link ValueCodec#toBytes} for millions of small things: it keeps its buffer. Not thread-safe.
 */
final class ByteWriter {
  private static final int MAX_KEPT_BYTES = 1 << 16;

  private final FastByteArrayOutputStream buffer = new FastByteArrayOutputStream(0);
  private final DataOutputStream out = new DataOutputStream(buffer);

  byte[] toBytes(ValueCodec.Writable content) {
    buffer.reset();
    try {
      content.write(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] bytes = Arrays.copyOf(buffer.array, buffer.length);
    if (buffer.array.length > MAX_KEPT_BYTES) {
      buffer.reset();
      buffer.trim();
    }
    return bytes;
  }
}
