package dev.tufa.udf.score;

import java.io.IOException;

/**
 * Predicts the next value of a series, and how noisy it will be.
 *
 * <p>Smoothers follow the series itself, the series less its daily profile, and the series less its
 * weekly profile. The forecast blends them by their recent errors, so a season counts only once it
 * has proved itself. All learning is from values pulled towards the forecast, unless they stay
 * away.
 */
final class Forecaster {
  private static final double LONG_MEMORY = 1500;
  private static final double ERROR_MEMORY = 300;
  private static final double RECENT_MEMORY = 22;
  private static final double RECENT_SHARE = 0.45;
  private static final double TIME_OF_DAY_SHARE = 0.2;
  private static final double OUTLIER_NOISES = 10;
  private static final double LONE_OUTLIER_SHARE = 0.15;
  private static final double OUTAGE_SHARE = 0.3;
  private static final double SEASON_STEP = 1.5;
  private static final double FALSE_STEP = 3;
  private static final double MOVE_FADE_PER_DAY = 0.95;
  private static final int ROWS_TO_ACCEPT_A_LEVEL = 3;
  private static final int UNGUARDED_ROWS = 16;

  private final SeasonProfile day = new SeasonProfile(Cadence.DAY, 0.25);
  private final SeasonProfile week = new SeasonProfile(7 * Cadence.DAY, 0.35);
  private final SeasonProfile noiseByTime = new SeasonProfile(Cadence.DAY, 0.25);
  private final SmootherBank plain = new SmootherBank();
  private final SmootherBank daily = new SmootherBank();
  private final SmootherBank weekly = new SmootherBank();

  /** Errors and weights of the long mean, the daily and the weekly profile, taken alone. */
  private final double[] baseErrors = new double[3];

  private final double[] baseWeights = new double[3];

  private long rows;

  /** The first rows, which no longer count in the errors of the bases. */
  private long unweighedRows;

  private double inverseWeight;
  private double mean;
  private double noise;
  private double recentNoise;
  private double baselineNoise;

  /** The largest recent error of the smoothers that know no season. */
  private double largestMove;

  private double lastOutlier;
  private int outlierRun;

  // Set by predict, for the row at hand.
  private double dayValue;
  private double weekValue;
  private double dayMove;
  private double weekMove;
  private double expected;
  private double baseline;
  private double noiseFactor;

  void resetSeasons(long slotMillis) {
    day.reset(slotMillis);
    week.reset(Math.max(slotMillis, Cadence.HOUR / 2));
    noiseByTime.reset(Math.max(slotMillis, Cadence.HOUR / 2));
  }

  void predict(long time) {
    if ((rows & 7) == 0) {
      weigh();
    }
    boolean knewDay = day.isKnown();
    boolean knewWeek = week.isKnown();
    double stepLimit = seasonStep();
    double dayBefore = dayValue;
    double weekBefore = weekValue;
    dayValue = day.moveTo(time, mean, stepLimit);
    weekValue = week.moveTo(time, dayValue, stepLimit);
    dayMove = knewDay && day.isKnown() ? dayValue - dayBefore : 0;
    weekMove = knewWeek && week.isKnown() ? weekValue - weekBefore : dayMove;
    double usualNoise = noiseByTime.moveTo(time, noise, SEASON_STEP * noise);
    align(daily, day, knewDay, plain, dayValue);
    align(weekly, week, knewWeek, daily, weekValue - dayValue);
    expected =
        (plain.weightedSum()
                + (daily.weightedSum() + daily.totalWeight() * dayValue)
                + (weekly.weightedSum() + weekly.totalWeight() * weekValue))
            * inverseWeight;
    baseline = baseWeights[0] * mean + baseWeights[1] * dayValue + baseWeights[2] * weekValue;
    double local = RECENT_SHARE * recentNoise + TIME_OF_DAY_SHARE * Math.max(0, usualNoise);
    noiseFactor =
        1 - RECENT_SHARE - TIME_OF_DAY_SHARE + Math.min(100, local / (noise + Numbers.TINY));
  }

  /**
   * Keeps a seasonal bank in step with the simpler one wherever its profile has a gap, or a step
   * that a trend has left in it and that the series itself has never made.
   */
  private void align(
      SmootherBank bank, SeasonProfile season, boolean knew, SmootherBank simpler, double shift) {
    bank.shift(-season.takeShift());
    if (!season.isKnown()) {
      bank.mirror(simpler, shift);
    } else if (!knew
        || (season.isAtSeam() && simpler.leastError() < 2 * bank.leastError())
        || (season.isAtSlotStart()
            && Math.abs(bank.forecast() + shift - simpler.forecast()) > FALSE_STEP * largestMove)) {
      bank.continueFrom(simpler, shift);
    }
  }

  /** Takes the value that followed {@link #predict}. An outage says little of the usual noise. */
  void learn(double x, double resolution, boolean inOutage) {
    rows++;
    largestMove *= day.isAtSeam() ? MOVE_FADE_PER_DAY : 1;
    largestMove = Math.max(largestMove, Math.abs(x - plain.forecast()));
    double error = x - expected;
    double limit = OUTLIER_NOISES * Math.max(noise, recentNoise) + resolution;
    if (rows <= UNGUARDED_ROWS) {
      limit = Math.max(limit, Math.abs(error));
    }
    double tamedError = Numbers.clamp(error, limit);
    double size = Math.abs(tamedError) + Numbers.TINY;
    double step = 0;
    if (Math.abs(error) > limit) {
      double agreed = Math.min(Math.abs(error), Math.abs(lastOutlier));
      if (noise <= resolution) {
        // A flat series has no noise to grow from. It gains some at its second departure.
        size = agreed;
      }
      outlierRun = (error > 0) == (lastOutlier > 0) ? outlierRun + 1 : 1;
      if (outlierRun >= ROWS_TO_ACCEPT_A_LEVEL) {
        step = Math.copySign(Math.max(0, agreed - limit), error);
      }
      if (outlierRun == 1) {
        // So that the return from a spike is no surprise.
        tamedError *= LONE_OUTLIER_SHARE;
      }
      lastOutlier = error;
    } else {
      outlierRun = 0;
    }
    if (step != 0) {
      plain.shift(step);
      daily.shift(step);
      weekly.shift(step);
    }
    double tamed = expected + step + tamedError;
    double errorGain = Numbers.gain(rows, ERROR_MEMORY);
    plain.learn(x, tamed, 4 * limit, errorGain);
    daily.learn(x - dayValue, tamed - dayValue, 4 * limit, errorGain);
    weekly.learn(x - weekValue, tamed - weekValue, 4 * limit, errorGain);

    double gain = Numbers.gain(rows, LONG_MEMORY);
    double noiseGain = inOutage ? OUTAGE_SHARE * gain : gain;
    double baseGain = Numbers.gain(rows - unweighedRows, LONG_MEMORY);
    baseErrors[0] += (Math.abs(tamed - mean) - baseErrors[0]) * baseGain;
    baseErrors[1] += (Math.abs(tamed - dayValue) - baseErrors[1]) * baseGain;
    baseErrors[2] += (Math.abs(tamed - weekValue) - baseErrors[2]) * baseGain;
    baselineNoise += (Math.abs(tamed - baseline) - baselineNoise) * noiseGain;
    mean += (tamed - mean) * gain;
    noise += (size - noise) * noiseGain;
    recentNoise += (size - recentNoise) * Numbers.gain(rows, RECENT_MEMORY);
    day.add(x, tamed);
    // In the first week, an incident must not pass for that weekday's habit.
    week.add(x, day.isKnown() ? dayValue + Numbers.clamp(tamed - dayValue, seasonStep()) : tamed);
    noiseByTime.add(Math.abs(error), size);
  }

  /** Lets the errors of the bases so far count for only so many rows. */
  void reweigh(int asRows) {
    unweighedRows = Math.max(0, rows - asRows);
  }

  /** Forgets errors that were larger than these. */
  void settle(double newNoise, double newBaselineNoise) {
    noise = Math.min(noise, newNoise);
    baselineNoise = Math.min(baselineNoise, newBaselineNoise);
  }

  private double seasonStep() {
    return SEASON_STEP * Math.max(baselineNoise, noise);
  }

  private void weigh() {
    double least = Math.min(plain.leastError(), Math.min(daily.leastError(), weekly.leastError()));
    plain.weigh(least);
    daily.weigh(least);
    weekly.weigh(least);
    inverseWeight = 1 / (plain.totalWeight() + daily.totalWeight() + weekly.totalWeight());
    least = Math.min(baseErrors[0], Math.min(baseErrors[1], baseErrors[2]));
    double total = 0;
    for (int i = 0; i < baseWeights.length; i++) {
      baseWeights[i] = SmootherBank.weight(baseErrors[i], least);
      total += baseWeights[i];
    }
    for (int i = 0; i < baseWeights.length; i++) {
      baseWeights[i] /= total;
    }
  }

  long rows() {
    return rows;
  }

  double expected() {
    return expected;
  }

  /** What is usual at this time, whatever the last rows were. */
  double baseline() {
    return baseline;
  }

  /** The share of the daily profile in the {@link #baseline}. */
  double dayShare() {
    return baseWeights[1];
  }

  double weekShare() {
    return baseWeights[2];
  }

  /** How far the seasons have moved since the last row, if they have these shares. */
  double seasonMove(double dayShare, double weekShare) {
    return dayShare * dayMove + weekShare * weekMove;
  }

  /** The rise from row to row, seasons apart. */
  double trend() {
    return (plain.weightedTrend() + daily.weightedTrend() + weekly.weightedTrend()) * inverseWeight;
  }

  /** The long-run mean absolute distance from the {@link #baseline}. */
  double baselineNoise() {
    return baselineNoise;
  }

  double mean() {
    return mean;
  }

  /** The long-run mean absolute error. */
  double noise() {
    return noise;
  }

  double recentNoise() {
    return recentNoise;
  }

  /** The noise to expect on this row, as a multiple of {@link #noise}. */
  double noiseFactor() {
    return noiseFactor;
  }

  long sizeBytes() {
    return 552 + day.sizeBytes() + week.sizeBytes() + noiseByTime.sizeBytes();
  }

  void sync(StateIo io) throws IOException {
    day.sync(io);
    week.sync(io);
    noiseByTime.sync(io);
    plain.sync(io);
    daily.sync(io);
    weekly.sync(io);
    io.syncEach(baseErrors, baseWeights);
    rows = io.sync(rows);
    inverseWeight = io.sync(inverseWeight);
    mean = io.sync(mean);
    noise = io.sync(noise);
    recentNoise = io.sync(recentNoise);
    baselineNoise = io.sync(baselineNoise);
    largestMove = io.sync(largestMove);
    lastOutlier = io.sync(lastOutlier);
    outlierRun = io.sync(outlierRun);
    if (io.version() > 1) {
      unweighedRows = io.sync(unweighedRows);
      dayValue = io.sync(dayValue);
      weekValue = io.sync(weekValue);
    }
  }
}
