package dev.tufa.storage.column;

import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.util.zip.Deflater;

/** A growing array of bytes, which {@link Input} reads. */
final class Output {
  byte[] bytes = new byte[256];
  int size;

  void reserve(int more) {
    bytes = ByteArrays.grow(bytes, Math.addExact(size, more), size);
  }

  void put(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  void put(byte[] source, int length) {
    reserve(length);
    System.arraycopy(source, 0, bytes, size, length);
    size += length;
  }

  /** Seven bits a byte, the lowest first. */
  void putUnsigned(long value) {
    reserve(10);
    for (; value >>> 7 != 0; value >>>= 7) {
      bytes[size++] = (byte) (value | 0x80);
    }
    bytes[size++] = (byte) value;
  }

  void putSigned(long value) {
    putUnsigned(zigzag(value));
  }

  static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }

  void putSized(byte[] source) {
    putUnsigned(source.length);
    put(source, source.length);
  }

  void putCompressed(byte[] source, int length) {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
    Output packed = new Output();
    try {
      deflater.setInput(source, 0, length);
      deflater.finish();
      while (!deflater.finished()) {
        packed.reserve(256);
        packed.size +=
            deflater.deflate(packed.bytes, packed.size, packed.bytes.length - packed.size);
      }
    } finally {
      deflater.end();
    }
    putUnsigned(length);
    putUnsigned(packed.size);
    put(packed.bytes, packed.size);
  }
}
