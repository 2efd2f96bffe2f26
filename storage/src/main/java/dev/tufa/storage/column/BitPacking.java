package dev.tufa.storage.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Numbers of 0 to 64 bits each, end to end, the lowest bit first. */
final class BitPacking {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** What one word is sure to hold, wherever in its first byte it begins. */
  private static final int WORD_BITS = 57;

  private BitPacking() {}

  static int width(long unsigned) {
    return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
  }

  /** Each value must fit the width. */
  static void pack(long[] values, int count, int width, Output out) {
    if (width == 0) {
      return;
    }
    int length = (count * width + 7) >>> 3;
    out.reserve(length + Long.BYTES);
    byte[] bytes = out.bytes;
    int at = out.size;
    long word = 0;
    int used = 0;
    for (int i = 0; i < count; i++) {
      word |= values[i] << used;
      used += width;
      if (used >= Long.SIZE) {
        WORDS.set(bytes, at, word);
        at += Long.BYTES;
        used -= Long.SIZE;
        word = used == 0 ? 0 : values[i] >>> (width - used);
      }
    }
    WORDS.set(bytes, at, word);
    out.size += length;
  }

  /** Adds {@code base} to each. */
  static void unpack(Input in, int count, int width, long base, long[] values) {
    if (width == 0) {
      Arrays.fill(values, 0, count, base);
      return;
    }
    byte[] bytes = in.bytes;
    int start = in.at;
    long mask = -1L >>> -width;
    int i = 0;
    if (4 * width <= WORD_BITS) {
      for (; i < count - 3; i += 4) {
        long word = wordAt(bytes, start, i * width);
        values[i] = base + (word & mask);
        word >>>= width;
        values[i + 1] = base + (word & mask);
        word >>>= width;
        values[i + 2] = base + (word & mask);
        values[i + 3] = base + (word >>> width & mask);
      }
    }
    for (; i < count && width <= WORD_BITS; i++) {
      values[i] = base + (wordAt(bytes, start, i * width) & mask);
    }
    for (; i < count; i++) {
      long low = wordAt(bytes, start, i * width) & 0xffffffffL;
      values[i] = base + ((low | wordAt(bytes, start, i * width + 32) << 32) & mask);
    }
    in.at += (count * width + 7) >>> 3;
  }

  private static long wordAt(byte[] bytes, int start, int bit) {
    return (long) WORDS.get(bytes, start + (bit >>> 3)) >>> (bit & 7);
  }
}
