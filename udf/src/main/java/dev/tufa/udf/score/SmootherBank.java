package dev.tufa.udf.score;

import java.io.IOException;

/**
 * Three exponential smoothers of one series: a quick one, a medium one with a trend (Holt's
 * method), and a slow one. Each knows its recent error and is weighted by it.
 */
final class SmootherBank {
  private static final double QUICK_GAIN = 0.65;
  private static final double MEDIUM_GAIN = 0.25;
  private static final double TREND_GAIN = 0.005;
  private static final double SLOW_GAIN = 0.04;

  private double quick;
  private double medium;
  private double trend;
  private double slow;
  private double quickError;
  private double mediumError;
  private double slowError;
  private double quickWeight;
  private double mediumWeight;
  private double slowWeight;

  /** The forecasts, each times its weight. */
  double weightedSum() {
    return quick * quickWeight + medium * mediumWeight + slow * slowWeight;
  }

  double weightedTrend() {
    return trend * (quickWeight + mediumWeight);
  }

  double totalWeight() {
    return quickWeight + mediumWeight + slowWeight;
  }

  double forecast() {
    return weightedSum() / totalWeight();
  }

  double leastError() {
    return Math.min(quickError, Math.min(mediumError, slowError));
  }

  void weigh(double leastErrorOfAll) {
    quickWeight = weight(quickError, leastErrorOfAll);
    mediumWeight = weight(mediumError, leastErrorOfAll);
    slowWeight = weight(slowError, leastErrorOfAll);
  }

  /** Falls with the eighth power of the error: near ties share, and clear losers have no say. */
  static double weight(double error, double leastError) {
    double weight = Math.max(1e-9, (leastError + Numbers.TINY) / (error + Numbers.TINY));
    weight *= weight;
    weight *= weight;
    return weight * weight;
  }

  /** Is judged on {@code x}, up to a limit, and learns from {@code tamed}. */
  void learn(double x, double tamed, double errorLimit, double errorGain) {
    quickError += (Math.min(Math.abs(x - quick), errorLimit) - quickError) * errorGain;
    mediumError += (Math.min(Math.abs(x - medium), errorLimit) - mediumError) * errorGain;
    slowError += (Math.min(Math.abs(x - slow), errorLimit) - slowError) * errorGain;
    quick += (tamed - quick) * QUICK_GAIN;
    trend += (tamed - medium) * TREND_GAIN;
    medium += (tamed - medium) * Math.max(MEDIUM_GAIN, errorGain) + trend;
    slow += (tamed - slow) * Math.max(SLOW_GAIN, errorGain);
  }

  /** Copies another bank's state, for a series that is lower by {@code shift}. */
  void mirror(SmootherBank other, double shift) {
    quick = other.quick - shift;
    medium = other.medium - shift;
    slow = other.slow - shift;
    trend = other.trend;
  }

  /** Starts afresh from another bank's forecast, for a series that is lower by {@code shift}. */
  void continueFrom(SmootherBank other, double shift) {
    quick = other.forecast() - shift;
    medium = quick;
    slow = quick;
    trend = 0;
  }

  /** Moves to a new level at once. */
  void shift(double step) {
    quick += step;
    medium += step;
    slow += step;
  }

  void sync(StateIo io) throws IOException {
    quick = io.sync(quick);
    medium = io.sync(medium);
    trend = io.sync(trend);
    slow = io.sync(slow);
    quickError = io.sync(quickError);
    mediumError = io.sync(mediumError);
    slowError = io.sync(slowError);
    quickWeight = io.sync(quickWeight);
    mediumWeight = io.sync(mediumWeight);
    slowWeight = io.sync(slowWeight);
  }
}
