package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;

/**
 * The largest value in each of the last 64 blocks of rows, and their quantiles as of the last
 * {@link #separate}. Taking one value a block makes an incident count once, however many rows it
 * lasts.
 */
final class BlockPeaks {
  private static final int CAPACITY = 64;
  private static final double HIGH_QUANTILE = 0.85;
  private static final double COMMON_QUANTILE = 0.7;
  private static final double SPARSE_SHARE = 0.067;
  private static final int LEAST_USUAL_PEAKS = 6;
  private static final double LEAP = 1.65;
  private static final double CLEAR_MARGIN = 2.3;
  private static final int HABIT_BLOCKS = 5;

  // The peaks of plain noise stand above its mean size, and lie close together.
  private static final double NOISE_PEAK = 1.5;
  private static final double NOISE_TAIL = 1.5;
  private static final double PLAIN_QUARTILES = 1.45;

  /** Packed, and oldest first. */
  private int[] peaks = Numbers.NONE_PACKED;

  private int[] sorted = Numbers.NONE_PACKED;
  private int count;

  /** How many of the sorted peaks are the series' own noise. */
  private int usualCount;

  void add(double size) {
    int peak = Numbers.pack(size);
    if (count == CAPACITY) {
      int oldest = Arrays.binarySearch(sorted, peaks[0]);
      count--;
      System.arraycopy(sorted, oldest + 1, sorted, oldest, count - oldest);
      System.arraycopy(peaks, 1, peaks, 0, count);
    }
    peaks = Numbers.withRoom(peaks, count + 1, CAPACITY);
    peaks[count] = peak;
    sorted = Numbers.withRoom(sorted, count + 1, CAPACITY);
    int found = Arrays.binarySearch(sorted, 0, count, peak);
    int place = found < 0 ? -found - 1 : found;
    System.arraycopy(sorted, place, sorted, place + 1, count - place);
    sorted[place] = peak;
    count++;
  }

  int count() {
    return count;
  }

  void keepLast(int blocks) {
    if (blocks < count) {
      System.arraycopy(peaks, count - blocks, peaks, 0, blocks);
      count = blocks;
      sort();
    }
  }

  /** Joins neighbours, for blocks that are twice as long from now on. */
  void mergePairs() {
    count /= 2;
    for (int i = 0; i < count; i++) {
      peaks[i] = Math.max(peaks[2 * i], peaks[2 * i + 1]);
    }
    sort();
  }

  /**
   * Finds where the sorted peaks leap from plain noise to something else. What lies above is left
   * out of the quantiles, so that clear spikes are found however often they come.
   */
  void separate(double noise) {
    usualCount = count;
    for (int i = Math.max(LEAST_USUAL_PEAKS, count / 4); i < count; i++) {
      if (ranked(i) <= LEAP * ranked(i - 1)) {
        continue;
      }
      double middle = ranked(i / 2);
      double high = ranked((int) ((i - 1) * HIGH_QUANTILE));
      boolean isNoise = middle > NOISE_PEAK * noise && high < NOISE_TAIL * middle;
      if (isNoise && ranked(i) > CLEAR_MARGIN * high) {
        usualCount = i;
        return;
      }
    }
  }

  double median() {
    return quantile(0.5);
  }

  /**
   * A peak that few blocks exceed, leaving out those that are incidents. In a series that is mostly
   * flat, its bursts set a floor.
   */
  double high(Pace pace) {
    double usual = Math.max(pace.incidentRatio * median(), quantile(COMMON_QUANTILE));
    return Math.max(
        Math.min(quantile(HIGH_QUANTILE), usual), ranked(Math.max(0, count - 3)) * SPARSE_SHARE);
  }

  private double quantile(double share) {
    return ranked((int) ((usualCount - 1) * share));
  }

  /**
   * The size that so many blocks have reached that it is a habit, or 0. Spikes among plain noise
   * must come in every other block for that, and the far end of a heavy tail in a few.
   */
  double habitual() {
    boolean isPlain =
        usualCount < count || ranked(count * 3 / 4) < PLAIN_QUARTILES * ranked(count / 4);
    int times = isPlain ? Math.max(2 * HABIT_BLOCKS, count / 2) : HABIT_BLOCKS;
    return count < 2 * times ? 0 : ranked(count - times);
  }

  private double ranked(int rank) {
    return Numbers.unpack(sorted[rank]);
  }

  private void sort() {
    sorted = peaks.clone();
    Arrays.sort(sorted, 0, count);
  }

  long sizeBytes() {
    return 56 + 8L * peaks.length;
  }

  void sync(StateIo io) throws IOException {
    peaks = io.sync(peaks);
    count = io.sync(count);
    sort();
  }
}
