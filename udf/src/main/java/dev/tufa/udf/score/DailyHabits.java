package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The largest deviation in each hour of the last four days. A spike that came in this hour on all
 * is a habit, such as a nightly job whose start varies too much for a season slot to hold it.
 */
final class DailyHabits {
  private static final int DAYS = 5;
  private static final int LENGTH = 24 * DAYS;

  /** Per hour: the latest visit, and the four before it. Packed. */
  private int[] peaks = Numbers.NONE_PACKED;

  private long firstHour;
  private long hourStart;
  private int at = -1;

  /** Records a deviation, and gives the size that all four earlier days reached in this hour. */
  double observe(long time, double size) {
    long phase = time - hourStart;
    if (at < 0 || phase >= Cadence.HOUR || phase < -Cadence.HOUR) {
      enter(Math.floorDiv(time, Cadence.HOUR));
    }
    peaks[at] = Math.max(peaks[at], Numbers.pack(size));
    return Numbers.unpack(
        Math.min(Math.min(peaks[at + 1], peaks[at + 2]), Math.min(peaks[at + 3], peaks[at + 4])));
  }

  private void enter(long hour) {
    if (at < 0) {
      firstHour = hour;
    }
    hourStart = hour * Cadence.HOUR;
    at = (int) Math.floorMod(hour - firstHour, 24L) * DAYS;
    peaks = Numbers.withRoom(peaks, at + DAYS, LENGTH);
    System.arraycopy(peaks, at, peaks, at + 1, DAYS - 1);
    peaks[at] = 0;
  }

  long sizeBytes() {
    return 56 + 4L * peaks.length;
  }

  void sync(StateIo io) throws IOException {
    peaks = io.sync(peaks);
    firstHour = io.sync(firstHour);
    hourStart = io.sync(hourStart);
    at = io.sync(at);
  }
}
