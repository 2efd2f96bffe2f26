package dev.tufa.streaming.join;

/** Searches sorted longs from a good guess, in time logarithmic in the guess's error. */
final class Gallop {
  private Gallop() {}

  /** The first position in {@code start..end} whose value is above the limit, or {@code end}. */
  static int firstAbove(long[] values, long limit, int start, int guess, int end) {
    int low = guess;
    int high = guess;
    for (int stride = 1; high < end && values[high] <= limit; stride <<= 1) {
      low = high + 1;
      high = (int) Math.min(end, (long) high + stride);
    }
    for (int stride = 1; low > start && values[low - 1] > limit; stride <<= 1) {
      high = low - 1;
      low = Math.max(start, low - stride);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (values[middle] <= limit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
