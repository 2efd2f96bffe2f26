package dev.tufa.storage.column;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.stream.DoubleStream;

/**
 * Doubles as whole numbers, for {@link LongCodec}; every bit comes back. Not thread-safe.
 *
 * <p>Most readings were decimals, and are scaled by the power of ten that gives them back, as in
 * ALP (Afroozeh, Kuffo and Boncz, SIGMOD 2024). Those that it does not are mended by the difference
 * of their bits, which is small where arithmetic left a decimal a little off. Other doubles are
 * kept as their bits, or, where they repeat, as a table and places in it.
 *
 * <pre>
 * doubles = digits:1 scaled | (digits + MENDED):1 scaled differences
 *         | BITS:1 shift:1 numbers | TABLE:1 size doubles places
 * </pre>
 */
final class DoubleCodec {
  private static final double[] POWERS = DoubleStream.iterate(1, p -> p * 10).limit(19).toArray();
  private static final int MENDED = 32;
  private static final int BITS = 64;
  private static final int TABLE = 65;
  private static final int SAMPLES = 16;

  /** A decimal that is off by fewer units in the last place is still taken for one. */
  private static final int NEAR = 4;

  /** Other encodings are tried only where a value costs more. */
  private static final int CHEAP_BYTES = 2;

  private static final double MAX_SCALED = 0x1p48;

  private final LongCodec longs = new LongCodec();
  private final Long2IntOpenHashMap places = new Long2IntOpenHashMap();
  private final Output trial = new Output();
  private long[] numbers = {};
  private long[] differences = {};

  void write(double[] values, int count, Output out) {
    int start = out.size;
    writePlain(values, count, out);
    if (out.size - start > CHEAP_BYTES * count && writeTable(values, count)) {
      keepShorter(start, out);
    }
  }

  private void keepShorter(int start, Output out) {
    if (trial.size < out.size - start) {
      out.size = start;
      out.put(trial.bytes, trial.size);
    }
  }

  private void writePlain(double[] values, int count, Output out) {
    numbers = LongArrays.grow(numbers, count, 0);
    differences = LongArrays.grow(differences, count, 0);
    int start = out.size;
    int digits = digits(values, count);
    if (digits >= 0) {
      writeDecimals(values, count, digits, out);
    }
    if (digits < 0 || out.size - start > 6 * count) {
      out.size = start;
      writeBits(values, count, out);
    }
  }

  /** The most digits after the point that a sample needs, or -1 if few of it are decimals. */
  private static int digits(double[] values, int count) {
    int digits = 0;
    int misses = 0;
    int samples = Math.min(count, SAMPLES);
    for (int i = 0; i < samples; i++) {
      int needed = digitsOf(values[(int) ((long) i * count / samples)], digits);
      misses += needed < 0 ? 1 : 0;
      digits = Math.max(digits, needed);
    }
    return 2 * misses > samples ? -1 : digits;
  }

  private static int digitsOf(double value, int atLeast) {
    for (int digits = atLeast; digits < POWERS.length; digits++) {
      double scaled = Math.rint(value * POWERS[digits]);
      if (!(Math.abs(scaled) < MAX_SCALED)) {
        break;
      } else if (Math.abs(scaled / POWERS[digits] - value) < NEAR * Math.ulp(value)) {
        return digits;
      }
    }
    return -1;
  }

  private void writeDecimals(double[] values, int count, int digits, Output out) {
    double power = POWERS[digits];
    long anyDifference = 0;
    long number = 0;
    for (int i = 0; i < count; i++) {
      double scaled = Math.rint(values[i] * power);
      number = Math.abs(scaled) < MAX_SCALED ? (long) scaled : number;
      numbers[i] = number;
      differences[i] = bits(values[i]) - bits(number / power);
      anyDifference |= differences[i];
    }
    out.put(anyDifference == 0 ? digits : digits + MENDED);
    longs.write(numbers, count, out);
    if (anyDifference != 0) {
      longs.write(differences, count, out);
    }
  }

  /** The sign goes last, so that numbers of like size are near. Floats end in zeros, which go. */
  private void writeBits(double[] values, int count, Output out) {
    long all = 1L << 62;
    for (int i = 0; i < count; i++) {
      all |= bits(values[i]);
    }
    int shift = Long.numberOfTrailingZeros(all);
    for (int i = 0; i < count; i++) {
      long bits = bits(values[i]);
      numbers[i] = (bits << 1 >>> shift) | bits >>> 63;
    }
    out.put(BITS);
    out.put(shift);
    longs.write(numbers, count, out);
  }

  /** Writes to {@link #trial}, unless too few values repeat. */
  private boolean writeTable(double[] values, int count) {
    places.clear();
    for (int i = 0; i < count; i++) {
      places.put(bits(values[i]), 0);
      if (places.size() > count * 3 / 4) {
        return false;
      }
    }
    long[] distinct = places.keySet().toLongArray();
    LongArrays.unstableSort(distinct);
    double[] table = new double[distinct.length];
    for (int place = 0; place < table.length; place++) {
      table[place] = Double.longBitsToDouble(distinct[place]);
      places.put(distinct[place], place);
    }
    trial.size = 0;
    trial.put(TABLE);
    trial.putUnsigned(table.length);
    writePlain(table, table.length, trial);
    for (int i = 0; i < count; i++) {
      numbers[i] = places.get(bits(values[i]));
    }
    longs.write(numbers, count, trial);
    return true;
  }

  private static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  /** {@code numbers} is room to work in. */
  static void read(Input in, int count, double[] values, long[] numbers) {
    int kind = in.get();
    if (kind == TABLE) {
      double[] table = new double[in.count()];
      read(in, table.length, table, numbers);
      LongCodec.read(in, count, numbers);
      for (int i = 0; i < count; i++) {
        values[i] = table[(int) numbers[i]];
      }
    } else if (kind == BITS) {
      int shift = in.get();
      LongCodec.read(in, count, numbers);
      for (int i = 0; i < count; i++) {
        values[i] = Double.longBitsToDouble(numbers[i] >>> 1 << shift | numbers[i] << 63);
      }
    } else {
      LongCodec.read(in, count, numbers);
      scale(numbers, count, POWERS[kind % MENDED], values);
      if (kind >= MENDED) {
        LongCodec.read(in, count, numbers);
        for (int i = 0; i < count; i++) {
          values[i] = Double.longBitsToDouble(bits(values[i]) + numbers[i]);
        }
      }
    }
  }

  /** In two loops, because the JIT makes vector code of the division only when it is alone. */
  private static void scale(long[] numbers, int count, double power, double[] values) {
    for (int i = 0; i < count; i++) {
      values[i] = (double) numbers[i];
    }
    for (int i = 0; power != 1 && i < count; i++) {
      values[i] /= power;
    }
  }
}
