package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;

/**
 * Views of a series at several time scales, each held against its own slowly fading record. They
 * find what no single row shows: a drift, a missing season, a burst of activity.
 */
final class RecordLimits {
  private static final double FLOOR_SHARE = 0.9;
  private static final double LEAST_TYPICAL_SHARE = 0.22;
  private static final double RECORD_MEMORY = 16000;
  private static final double TYPICAL_MEMORY = 2000;
  private static final double SHORT_GAIN = 0.45;
  private static final double MEDIUM_GAIN = 0.15;
  private static final double LONG_GAIN = 0.03;
  private static final double LONGEST_GAIN = 0.005;

  /**
   * Each view's standard deviation on white noise of deviation 1, in the order of {@link #signal}.
   */
  private static final double[] NOISE_GAINS = {0.54, 0.123, 0.05, 0.21, 1, 0.54, 0.09, 0.13};

  /** A slow view's early records are soon broken. It is watched from twice this many rows. */
  private static final double[] SETTLING_ROWS = {0, 100, 300, 0, 0, 0, 0, 0};

  /** So many blocks in a row that each set a record are a trend. */
  private static final int TREND_STREAK = 3;

  private static final double SEASON_FADE = 3;
  private static final int YOUNG_ROWS = 100;
  private static final double DRIFT_ROOM = 3;
  private static final int FIRST_SEASONAL_VIEW = 4;
  private static final int FIRST_VOLATILITY_VIEW = 6;

  private static final int VIEWS = NOISE_GAINS.length;

  // Two entries per view: above zero, then below.
  private final double[] blockPeaks = new double[2 * VIEWS];
  private final double[] records = new double[2 * VIEWS];
  private final double[] recordStreaks = new double[2 * VIEWS];
  private final double[] typicalPeaks = new double[2 * VIEWS];
  private final double[] inverseLimits = new double[2 * VIEWS];

  /** The records since {@link #beginWeek}, packed, for the views that depend on the forecast. */
  private int[] weekRecords = new int[2 * (VIEWS - FIRST_SEASONAL_VIEW)];

  private double shortMean;
  private double mediumMean;
  private double longMean;
  private double longestMean;
  private double offSeason;
  private double previous;
  private double recentMove;
  private double usualMove;

  /** Takes a value and says how far beyond the records it carries the series: 1 is the limit. */
  double rate(double x, Forecaster forecaster, long rows) {
    double youth = Numbers.gain(rows, 1000);
    shortMean += (x - shortMean) * SHORT_GAIN;
    mediumMean += (x - mediumMean) * Math.max(youth, MEDIUM_GAIN);
    longMean += (x - longMean) * Math.max(youth, LONG_GAIN);
    longestMean += (x - longestMean) * Math.max(youth, LONGEST_GAIN);
    offSeason += (x - forecaster.baseline() - offSeason) * SHORT_GAIN;
    recentMove += (Math.abs(x - previous) + Numbers.TINY - recentMove) * Math.max(youth, LONG_GAIN);
    usualMove += (recentMove - usualMove) * youth;
    previous = x;

    // Written out, so that each is compiled for its own view.
    double levels = Math.max(view(0, forecaster), view(1, forecaster));
    double slopes = Math.max(view(2, forecaster), view(3, forecaster));
    double seasons = Math.max(view(4, forecaster), view(5, forecaster));
    double volatility = Math.max(view(6, forecaster), view(7, forecaster));
    return Math.max(Math.max(levels, slopes), Math.max(seasons, volatility));
  }

  private double view(int view, Forecaster forecaster) {
    double signal = signal(view, forecaster);
    blockPeaks[2 * view] = Math.max(blockPeaks[2 * view], signal);
    blockPeaks[2 * view + 1] = Math.max(blockPeaks[2 * view + 1], -signal);
    return ratio(view, signal);
  }

  /** How far from its usual value a view is, as of the last row. */
  double signal(int view, Forecaster forecaster) {
    switch (view) {
      case 0:
        return shortMean - forecaster.mean();
      case 1:
        return longMean - forecaster.mean();
      case 2:
        return longestMean - forecaster.mean();
      case 3:
        return mediumMean - longMean;
      case 4:
        return previous - forecaster.baseline();
      case 5:
        return offSeason;
      case 6:
        return forecaster.recentNoise() - forecaster.noise();
      default:
        return recentMove - usualMove;
    }
  }

  private double ratio(int view, double signal) {
    return Math.max(signal * inverseLimits[2 * view], -signal * inverseLimits[2 * view + 1]);
  }

  /** The view that is farthest past its limit. */
  int leader(Forecaster forecaster) {
    int leader = 0;
    for (int view = 1; view < VIEWS; view++) {
      if (ratio(view, signal(view, forecaster)) > ratio(leader, signal(leader, forecaster))) {
        leader = view;
      }
    }
    return leader;
  }

  /** What it means that a view is past its limit. */
  static AnomalyKind kind(int view, double signal) {
    if (view < FIRST_VOLATILITY_VIEW) {
      return AnomalyKind.DRIFT;
    }
    return signal > 0 ? AnomalyKind.BURST : AnomalyKind.STUCK;
  }

  /**
   * Lets the block that has just ended set records, and derives the next block's limits.
   *
   * @param noiseFloor the least limit of a view with a noise gain of 1
   */
  void endBlock(
      Cadence cadence,
      double mean,
      int blockRows,
      long rows,
      double caution,
      double noiseFloor,
      double resolution,
      AnomalyOptions options) {
    double gain = blockRows * Numbers.gain(rows, TYPICAL_MEMORY);
    for (int view = 0; view < VIEWS; view++) {
      int up = 2 * view;
      boolean seasonal = view >= FIRST_SEASONAL_VIEW && view < FIRST_VOLATILITY_VIEW;
      // Records that were set before the seasons were learnt fade sooner.
      double fade =
          1 - blockRows / (seasonal ? Math.min(RECORD_MEMORY, SEASON_FADE * rows) : RECORD_MEMORY);
      double typical = Math.max(typicalPeaks[up], typicalPeaks[up + 1]);
      for (int side = up; side <= up + 1; side++) {
        double peak = blockPeaks[side];
        if (view >= FIRST_SEASONAL_VIEW) {
          int at = side - 2 * FIRST_SEASONAL_VIEW;
          weekRecords[at] = Math.max(weekRecords[at], Numbers.pack(peak));
        }
        recordStreaks[side] = peak > records[side] ? recordStreaks[side] + 1 : 0;
        if (recordStreaks[side] == 1 && rows > YOUNG_ROWS) {
          // A fresh record waits one block, or a rise that straddles two would hide itself.
          continue;
        }
        records[side] = Math.max(records[side] * fade, peak);
        typicalPeaks[side] +=
            ((typical > resolution ? Math.min(peak, 4 * typical) : peak) - typicalPeaks[side])
                * gain;
        blockPeaks[side] = Numbers.TINY;
      }
      typical = Math.max(typicalPeaks[up], typicalPeaks[up + 1]);
      double floor = FLOOR_SHARE * noiseFloor * NOISE_GAINS[view] + resolution;
      double margin = cadence.pace().recordMargin * (caution + SETTLING_ROWS[view] / rows);
      if (seasonal) {
        // Under a trend the seasons lag behind, by more each day at first.
        double drift = (rows < 3 / LONGEST_GAIN ? longMean : longestMean) - mean;
        floor = Math.max(floor, DRIFT_ROOM * Math.abs(drift));
      }
      for (int side = up; side <= up + 1; side++) {
        // Until the whole of a day has been seen twice, the series may yet swing as far either way.
        double reference =
            cadence.days(rows) < 2
                ? Math.max(records[up], records[up + 1])
                : reference(side, typical);
        double limit = Math.max(floor, margin * reference);
        boolean watched =
            rows > 2 * SETTLING_ROWS[view] && watches(view, side == up ? 1 : -1, options);
        inverseLimits[side] = watched ? 1 / (limit * options.limitFactor()) : 0;
      }
    }
  }

  /** Begins a week, and may forget how far off the forecast was before the last. */
  void beginWeek(boolean forgets) {
    for (int at = 0; at < weekRecords.length && forgets; at++) {
      int side = at + 2 * FIRST_SEASONAL_VIEW;
      double either = Numbers.unpack(Math.max(weekRecords[at], weekRecords[at ^ 1]));
      records[side] = Math.min(records[side], either);
      typicalPeaks[side] = Math.min(typicalPeaks[side], either);
    }
    Arrays.fill(weekRecords, 0);
  }

  /** One side's record, raised towards the other side's and discounted towards the typical peak. */
  private double reference(int side, double typical) {
    double record = records[side];
    if (recordStreaks[side] >= TREND_STREAK) {
      return record;
    }
    double other = records[side ^ 1];
    if (other > record) {
      record = other * Math.sqrt(Math.max(record / other, 0.05));
    }
    // A record far above the typical peak was itself an anomaly, and may recur.
    return record
        * Math.sqrt(Math.sqrt(Math.max(LEAST_TYPICAL_SHARE, typical / (record + Numbers.TINY))));
  }

  /** Volatility has no direction, so it counts only when both are watched. */
  private static boolean watches(int view, double sign, AnomalyOptions options) {
    return options.watches(sign) && (view < FIRST_VOLATILITY_VIEW || options.watches(-sign));
  }

  long sizeBytes() {
    return 224 + 80L * VIEWS;
  }

  void sync(StateIo io) throws IOException {
    io.syncEach(blockPeaks, records, recordStreaks, typicalPeaks, inverseLimits);
    shortMean = io.sync(shortMean);
    mediumMean = io.sync(mediumMean);
    longMean = io.sync(longMean);
    longestMean = io.sync(longestMean);
    offSeason = io.sync(offSeason);
    previous = io.sync(previous);
    recentMove = io.sync(recentMove);
    usualMove = io.sync(usualMove);
    if (io.version() > 1) {
      weekRecords = io.sync(weekRecords);
    }
  }
}
