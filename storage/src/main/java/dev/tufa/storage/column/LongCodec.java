package dev.tufa.storage.column;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Whole numbers, or the steps between them, as bit-packed offsets from a base. The few that would
 * widen the rest are patched in afterwards (PFOR: Zukowski et al., ICDE 2006). All arithmetic wraps
 * round, so any long comes back. Not thread-safe.
 *
 * <pre>
 * numbers = flags:1 width:1 [first] base [factor] bits [count (gap offset)*]
 * </pre>
 */
final class LongCodec {
  private static final int STEPS = 1;
  private static final int FACTOR = 2;
  private static final int PATCHES = 4;

  /** Beside its own bits, a patch costs a position, and time. */
  private static final int PATCH_BITS = 16;

  private final int[] widths = new int[Long.SIZE + 1];
  private final long[] sample = new long[5];
  private long[] steps = {};
  private long[] offsets = {};

  /** The values from {@code low} to {@code high} are packed, and the others patched. */
  private record Fit(long low, long high, long bits) {}

  void write(long[] values, int count, Output out) {
    if (count == 0) {
      return;
    }
    steps = LongArrays.grow(steps, count, 0);
    offsets = LongArrays.grow(offsets, count, 0);
    for (int i = 1; i < count; i++) {
      steps[i] = values[i] - values[i - 1];
    }
    steps[0] = count > 1 ? steps[1] : 0;
    Fit ofSteps = fit(steps, count, Long.MAX_VALUE);
    Fit ofValues = fit(values, count, ofSteps.bits);
    if (ofValues.bits <= ofSteps.bits + Byte.SIZE) {
      write(values, count, ofValues, 0, 0, out);
    } else {
      write(steps, count, ofSteps, STEPS, values[0] - steps[0], out);
    }
  }

  private Fit fit(long[] values, int count, long bitsToBeat) {
    long min = values[0];
    long max = min;
    for (int i = 1; i < count; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
    }
    Fit whole = new Fit(min, max, (long) count * BitPacking.width(max - min));
    if (min == max || bitsToBeat == 0) {
      return whole;
    }
    Arrays.setAll(sample, i -> values[(int) ((2L * i + 1) * count / (2L * sample.length))]);
    Arrays.sort(sample);
    long middle = sample[sample.length / 2];
    Arrays.fill(widths, 0);
    for (int i = 0; i < count; i++) {
      widths[BitPacking.width(Output.zigzag(values[i] - middle))]++;
    }
    int best = -1;
    long bestBits = whole.bits;
    long patchBits = 0;
    for (int width = Long.SIZE - 1; width >= 0; width--) {
      patchBits += (long) widths[width + 1] * (PATCH_BITS + width);
      if (patchBits + (long) count * width < bestBits) {
        best = width;
        bestBits = patchBits + (long) count * width;
      }
    }
    if (best < 0) {
      return whole;
    }
    long low = middle;
    long high = middle;
    for (int i = 0; i < count; i++) {
      if (Output.zigzag(values[i] - middle) >>> best == 0) {
        low = Math.min(low, values[i]);
        high = Math.max(high, values[i]);
      }
    }
    return new Fit(low, high, bestBits - (long) count * (best - BitPacking.width(high - low)));
  }

  private void write(long[] values, int count, Fit fit, int flags, long first, Output out) {
    long low = fit.low;
    long high = fit.high;
    int patches = 0;
    for (int i = 0; i < count; i++) {
      boolean isPatched = values[i] < low || values[i] > high;
      offsets[i] = isPatched ? 0 : values[i] - low;
      patches += isPatched ? 1 : 0;
    }
    long factor = high - low > 0 ? commonFactor(count) : 1;
    for (int i = 0; factor > 1 && i < count; i++) {
      offsets[i] /= factor;
    }
    int width = BitPacking.width((high - low) / factor);
    out.put(flags | (factor > 1 ? FACTOR : 0) | (patches > 0 ? PATCHES : 0));
    out.put(width);
    if (flags == STEPS) {
      out.putSigned(first);
    }
    out.putSigned(low);
    if (factor > 1) {
      out.putUnsigned(factor);
    }
    BitPacking.pack(offsets, count, width, out);
    if (patches > 0) {
      out.putUnsigned(patches);
      for (int i = 0, last = 0; i < count; i++) {
        if (values[i] < low || values[i] > high) {
          out.putUnsigned(i - last);
          out.putSigned(values[i] - low);
          last = i;
        }
      }
    }
  }

  private long commonFactor(int count) {
    long factor = 0;
    for (int i = 0; i < count && factor != 1; i++) {
      for (long other = offsets[i]; other != 0; ) {
        long rest = factor % other;
        factor = other;
        other = rest;
      }
    }
    return factor;
  }

  /** The step between all the numbers, or 0 if there is no such. The input is left anywhere. */
  static long fixedStep(Input in) {
    if (in.get() != STEPS || in.get() != 0) {
      return 0;
    }
    in.signed();
    return in.signed();
  }

  static long[] read(Input in, int count) {
    long[] values = new long[count];
    read(in, count, values);
    return values;
  }

  static void read(Input in, int count, long[] values) {
    if (count == 0) {
      return;
    }
    int flags = in.get();
    int width = in.get();
    long sum = (flags & STEPS) != 0 ? in.signed() : 0;
    long base = in.signed();
    if (flags == STEPS && width == 0) {
      for (int i = 0; i < count; i++) {
        sum += base;
        values[i] = sum;
      }
      return;
    }
    if ((flags & FACTOR) != 0) {
      long factor = in.unsigned();
      BitPacking.unpack(in, count, width, 0, values);
      for (int i = 0; i < count; i++) {
        values[i] = base + values[i] * factor;
      }
    } else {
      BitPacking.unpack(in, count, width, base, values);
    }
    for (int left = (flags & PATCHES) != 0 ? in.count() : 0, i = 0; left > 0; left--) {
      i += in.count();
      values[i] = base + in.signed();
    }
    if ((flags & STEPS) != 0) {
      for (int i = 0; i < count; i++) {
        sum += values[i];
        values[i] = sum;
      }
    }
  }
}
