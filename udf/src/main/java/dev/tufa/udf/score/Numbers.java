package dev.tufa.udf.score;

import java.util.Arrays;

/** Arithmetic that the models share. Inputs are never NaN, so plain comparisons serve. */
final class Numbers {
  /** Keeps quotients defined, and decaying averages clear of slow subnormal arithmetic. */
  static final double TINY = 1e-290;

  static final double[] EMPTY = {};
  static final int[] NONE_PACKED = {};

  private static final double LARGEST_INPUT = 1e290;

  private Numbers() {}

  static double clamp(double value, double limit) {
    return Math.max(-limit, Math.min(limit, value));
  }

  /** Leaves room above a finite input for sums and multiples of it. */
  static double tame(double value) {
    return clamp(value, LARGEST_INPUT);
  }

  /** The largest difference between values of this size that may be rounding alone. */
  static double resolution(double magnitude) {
    return magnitude * 0x1p-46 + 100 * TINY;
  }

  /** The one nearer to zero, or zero if their signs differ. */
  static double lesser(double a, double b) {
    return Math.max(0, Math.min(a, b)) + Math.min(0, Math.max(a, b));
  }

  /** Twice the binomial log likelihood ratio of the counts' own rate against the one given. */
  static double deviance(double part, double whole, double rate) {
    return 2 * Math.max(0, excess(part, whole * rate) + excess(whole - part, whole * (1 - rate)));
  }

  private static double excess(double seen, double expected) {
    return seen > 0 ? seen * StrictMath.log(seen / expected) : 0;
  }

  static double geometricMean(double a, double b) {
    return Math.sqrt(a) * Math.sqrt(b);
  }

  /** The gain of an average that is plain at first and then has a memory of so many rows. */
  static double gain(long count, double memory) {
    return count < memory ? 1.0 / count : 1 / memory;
  }

  /** The same, but the first rows, which a young model misjudged, count for ever less. */
  static double fadingGain(double count, double memory) {
    return Math.max(2 / (count + 2), 1 / memory);
  }

  /**
   * The upper half of a double: six digits, over its whole range. Packed numbers that are not
   * negative keep their order.
   */
  static int pack(double value) {
    return (int) ((Double.doubleToRawLongBits(value) + (1L << 31)) >> 32);
  }

  static double unpack(int packed) {
    return Double.longBitsToDouble((long) packed << 32);
  }

  /** Pulls in the two lowest and two highest values if they lie far outside the others. */
  static void tameOutliers(double[] values) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    double low = sorted[2];
    double high = sorted[sorted.length - 3];
    for (int i = 0; i < values.length; i++) {
      values[i] = Math.max(low - (high - low), Math.min(high + (high - low), values[i]));
    }
  }

  /** Stores a value, growing the array in steps, up to its full length. */
  static double[] put(double[] values, int index, double value, int fullLength) {
    double[] room = withRoom(values, index + 1, fullLength);
    room[index] = value;
    return room;
  }

  static double[] withRoom(double[] values, int needed, int fullLength) {
    return needed <= values.length
        ? values
        : Arrays.copyOf(values, grown(values.length, needed, fullLength));
  }

  static int[] withRoom(int[] values, int needed, int fullLength) {
    return needed <= values.length
        ? values
        : Arrays.copyOf(values, grown(values.length, needed, fullLength));
  }

  private static int grown(int length, int needed, int fullLength) {
    return Math.min(fullLength, Math.max(needed, 2 * length));
  }
}
