package dev.tufa.server.postgres.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Bytes that are being written, with numbers in the network's order. */
public class Bytes {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final int FIRST_CAPACITY = 1024;
  private static final int KEPT_CAPACITY = 256 << 10;

  private byte[] bytes = new byte[FIRST_CAPACITY];
  private int size;

  public final int size() {
    return size;
  }

  /** The array, which is replaced as it grows. */
  public final byte[] array() {
    return bytes;
  }

  public final void cutTo(int length) {
    size = length;
    if (length == 0 && bytes.length > KEPT_CAPACITY) {
      bytes = new byte[FIRST_CAPACITY];
    }
  }

  /** Adds so many bytes, yet to be set, and gives the place of the first. */
  public final int extend(int count) {
    if (count > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, count), bytes.length * 2));
    }
    size += count;
    return size - count;
  }

  public final void int8(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  public final void int16(int value) {
    int at = extend(2);
    bytes[at] = (byte) (value >> 8);
    bytes[at + 1] = (byte) value;
  }

  public final void int32(int value) {
    setInt32(extend(4), value);
  }

  public final void setInt32(int at, int value) {
    INTS.set(bytes, at, value);
  }

  public final void int64(long value) {
    int32((int) (value >> 32));
    int32((int) value);
  }

  public final void add(byte[] source, int from, int to) {
    int at = extend(to - from);
    System.arraycopy(source, from, bytes, at, to - from);
  }

  public final void add(byte[] source) {
    add(source, 0, source.length);
  }

  public final void text(String text) {
    int at = extend(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0x80) {
        size = at;
        add(text.getBytes(UTF_8));
        return;
      }
      bytes[at + i] = (byte) c;
    }
  }

  /** The last digits of a number that is not negative. */
  public final void digits(long number, int count) {
    int at = extend(count);
    long left = number;
    for (int i = count - 1; i >= 0; i--) {
      bytes[at + i] = (byte) ('0' + left % 10);
      left /= 10;
    }
  }

  public final void decimal(long number) {
    if (number == Long.MIN_VALUE) {
      text(Long.toString(number));
      return;
    } else if (number < 0) {
      int8('-');
    }
    long magnitude = Math.abs(number);
    int count = 1;
    for (long bound = 10; count < 19 && magnitude >= bound; bound *= 10) {
      count++;
    }
    digits(magnitude, count);
  }
}
