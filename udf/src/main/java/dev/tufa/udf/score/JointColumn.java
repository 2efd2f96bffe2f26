package dev.tufa.udf.score;

import java.io.IOException;

/**
 * What a {@link JointDetector} knows of one column: its usual value at each hour of the day, and
 * how far its last few rows lie from that, in its own standard deviations.
 */
final class JointColumn {
  /** No column counts for more, so that many columns that move outweigh one that leaps. */
  static final double LARGEST_DEVIATION = 20;

  private static final double SMOOTHING_GAIN = 0.3;
  private static final double SMOOTHED_NOISE_GAIN = 0.42;
  private static final double LEVEL_MEMORY = 3000;
  private static final double LARGEST_TAUGHT = 200;
  private static final double TAUGHT_DEVIATIONS = 6;
  private static final double FIRST_SMOOTHED_SHARE = 0.7;
  private static final double STEP_SHARE = 0.4;
  private static final double FIRST_STEP_SHARE = 0.02;
  private static final double PLAIN_PEAK = 3.9;
  private static final double PLAIN_MARGIN = 1.55;
  private static final double LARGEST_MARGIN = 4;
  private static final double PEAK_GROWTH = 1.5;
  private static final double PEAK_FADE = 0.99;

  private final Quantum quantum = new Quantum();
  private double[] firstValues = Numbers.EMPTY;
  private int buffered;

  /** Subtracted from every value, so that a large offset costs no precision. */
  private double origin;

  private double mean;
  private double[] season = Numbers.EMPTY;
  private double weight;

  /** The standard deviation of {@link #smoothed}. */
  private double unit;

  private double smoothed;
  private double blockPeak;

  /** A deviation that few blocks of rows exceed. */
  private double highPeak = PLAIN_PEAK;

  // Set by read, for the row at hand.
  private double error;
  private double scale;
  private double unclipped;

  /**
   * Takes a value, at a time of day.
   *
   * @return its smoothed deviation, or NaN if the value is missing or the column is still new
   */
  double read(double value, DayTime when) {
    if (!Double.isFinite(value)) {
      return Double.NaN;
    }
    if (buffered < Judge.BUFFERED_ROWS) {
      buffer(Numbers.tame(value));
      return Double.NaN;
    }
    double x = Numbers.tame(value) - origin;
    double resolution = Numbers.resolution(Math.abs(origin) + Math.abs(mean));
    quantum.observe(x, resolution);
    // A column that hardly ever moves would make any step endless.
    double step = Math.max(STEP_SHARE * quantum.step(), FIRST_STEP_SHARE * quantum.least());
    scale = Math.max(unit, step) + 16 * resolution;
    error = x - mean;
    if (season.length > 0) {
      error -= when.valueIn(season);
    }
    unclipped = Numbers.clamp((smoothed + (error - smoothed) * SMOOTHING_GAIN) / scale, 1e12);
    smoothed = Numbers.clamp(unclipped, LARGEST_TAUGHT) * scale;
    return Numbers.clamp(unclipped, LARGEST_DEVIATION);
  }

  private void buffer(double value) {
    firstValues = Numbers.put(firstValues, buffered, value, Judge.BUFFERED_ROWS);
    if (++buffered < Judge.BUFFERED_ROWS) {
      return;
    }
    Numbers.tameOutliers(firstValues);
    origin = firstValues[0];
    for (double first : firstValues) {
      mean += (first - origin) / buffered;
    }
    for (double first : firstValues) {
      unit += FIRST_SMOOTHED_SHARE * Math.abs(first - origin - mean) / buffered;
    }
    weight = buffered;
    firstValues = Numbers.EMPTY;
  }

  /** Goes on from what the other columns say that a missing value would have been. */
  void assume(double deviation) {
    smoothed = deviation * scale;
  }

  /** The deviation of the last row alone. */
  double lastDeviation() {
    return error / scale;
  }

  /**
   * Weighs the last row against this column's own peaks. The higher they are, the longer its tail,
   * and the wider the margin.
   *
   * @param againstOthers its deviation from what the other columns would have it be
   * @param counts whether the row may set a peak
   * @return the largest of its deviations, as a multiple of its limit
   */
  double rate(double againstOthers, boolean counts) {
    double size = Math.max(Math.abs(unclipped), Math.abs(againstOthers));
    size = Math.max(size, Math.abs(Numbers.clamp(lastDeviation(), 1e12)) * SMOOTHED_NOISE_GAIN);
    blockPeak = counts ? Math.max(blockPeak, size) : blockPeak;
    return size / (highPeak * Math.min(LARGEST_MARGIN, PLAIN_MARGIN / PLAIN_PEAK * highPeak));
  }

  /** The square of the deviation that {@link #learn} would go by. */
  double leverage() {
    double deviation = smoothed / scale;
    return deviation * deviation;
  }

  void endBlock() {
    highPeak =
        Math.max(
            PLAIN_PEAK,
            Math.max(highPeak * PEAK_FADE, Math.min(blockPeak, highPeak * PEAK_GROWTH)));
    blockPeak = 0;
  }

  /**
   * Learns from the value that was read.
   *
   * @param trust from 0 to 1: how much the row counts
   * @param seasonGain how much of its error the season takes
   */
  void learn(double trust, DayTime when, double seasonGain) {
    weight += trust;
    double deviation = smoothed / scale;
    double ratio = unit / scale;
    double gain = trust * Numbers.fadingGain(weight, Relations.MEMORY);
    unit =
        Numbers.tame(scale * Math.sqrt(ratio * ratio * (1 - gain) + deviation * deviation * gain));
    mean +=
        Numbers.clamp(smoothed, LARGEST_DEVIATION * scale)
            * trust
            * Numbers.fadingGain(weight, LEVEL_MEMORY);
    if (seasonGain > 0) {
      season = season.length > 0 ? season : new double[DayTime.KNOTS];
      when.move(season, Numbers.clamp(error, TAUGHT_DEVIATIONS * scale) * seasonGain);
    }
  }

  /** Takes the level of the last rows for the usual one. */
  void settle() {
    mean += Math.abs(unclipped) > LARGEST_DEVIATION ? error : smoothed;
    smoothed = 0;
  }

  long sizeBytes() {
    return 152 + 8L * (firstValues.length + season.length);
  }

  void sync(StateIo io) throws IOException {
    buffered = io.sync(buffered);
    if (buffered < Judge.BUFFERED_ROWS) {
      firstValues = io.sync(firstValues);
      return;
    }
    quantum.sync(io);
    origin = io.sync(origin);
    mean = io.sync(mean);
    season = io.sync(season);
    weight = io.sync(weight);
    unit = io.sync(unit);
    scale = io.sync(scale);
    smoothed = io.sync(smoothed);
    blockPeak = io.sync(blockPeak);
    highPeak = io.sync(highPeak);
  }
}
