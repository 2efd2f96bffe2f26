package dev.tufa.storage.column;

import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Reads what an {@link Output} wrote, from bytes whose checksum has been found right. */
final class Input {
  /** Bits are read a word at a time, so so many bytes must follow the last that counts. */
  static final int PADDING = 16;

  byte[] bytes;
  int at;

  Input(byte[] bytes) {
    this.bytes = bytes;
  }

  int get() {
    return bytes[at++] & 0xff;
  }

  long unsigned() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  int count() {
    return Math.toIntExact(unsigned());
  }

  long signed() {
    long value = unsigned();
    return (value >>> 1) ^ -(value & 1);
  }

  byte[] sized() {
    int length = count();
    at += length;
    return Arrays.copyOfRange(bytes, at - length, at);
  }

  Input compressed() {
    int length = count();
    int packed = count();
    byte[] plain = new byte[length + PADDING];
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(bytes, at, packed);
      if (inflater.inflate(plain) != length) {
        throw new DataFormatException("It is not of its stated length");
      }
    } catch (DataFormatException e) {
      throw new IllegalStateException("A part of a column file cannot be inflated", e);
    } finally {
      inflater.end();
    }
    at += packed;
    return new Input(plain);
  }
}
