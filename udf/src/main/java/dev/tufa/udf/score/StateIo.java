package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Writes or reads a model's fields, so that each class lists them once: {@code x = io.sync(x)}
 * writes x and keeps it, or replaces it with what was written.
 */
final class StateIo {
  private static final int LONGEST_ARRAY = 4096;

  private final @Nullable DataInput in;
  private final @Nullable DataOutput out;
  private int version;

  private StateIo(@Nullable DataInput in, @Nullable DataOutput out) {
    this.in = in;
    this.out = out;
  }

  static StateIo reading(DataInput in) {
    return new StateIo(in, null);
  }

  static StateIo writing(DataOutput out) {
    return new StateIo(null, out);
  }

  /** Writes the newest version, or reads any from 1 up to it. */
  void version(int newest) throws IOException {
    version = sync(newest);
    if (version < 1 || version > newest) {
      throw new IOException("Expected model state of version " + newest + ", found " + version);
    }
  }

  int version() {
    return version;
  }

  long sync(long value) throws IOException {
    if (out != null) {
      out.writeLong(value);
    }
    return in == null ? value : in.readLong();
  }

  int sync(int value) throws IOException {
    if (out != null) {
      out.writeInt(value);
    }
    return in == null ? value : in.readInt();
  }

  boolean sync(boolean value) throws IOException {
    if (out != null) {
      out.writeBoolean(value);
    }
    return in == null ? value : in.readBoolean();
  }

  double sync(double value) throws IOException {
    return Double.longBitsToDouble(sync(Double.doubleToRawLongBits(value)));
  }

  /** For arrays whose length both sides know. */
  void syncEach(double[]... arrays) throws IOException {
    for (double[] values : arrays) {
      for (int i = 0; i < values.length; i++) {
        values[i] = sync(values[i]);
      }
    }
  }

  /** For an array that grows. */
  double[] sync(double[] values) throws IOException {
    int length = length(values.length);
    double[] sized = length == values.length ? values : new double[length];
    syncEach(sized);
    return sized;
  }

  /** For an array of {@link Numbers#pack packed} numbers. Version 1 held them whole. */
  int[] sync(int[] packed) throws IOException {
    int length = length(packed.length);
    int[] sized = length == packed.length ? packed : new int[length];
    for (int i = 0; i < length; i++) {
      sized[i] = version == 1 ? Numbers.pack(sync(0.0)) : sync(sized[i]);
    }
    return sized;
  }

  int length(int value) throws IOException {
    int length = sync(value);
    if (length < 0 || length > LONGEST_ARRAY) {
      throw new IOException("Model state holds an array of impossible length " + length);
    }
    return length;
  }

  <E extends Enum<E>> E sync(E value) throws IOException {
    return value.getDeclaringClass().getEnumConstants()[sync(value.ordinal())];
  }
}
