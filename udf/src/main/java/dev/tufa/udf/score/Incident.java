package dev.tufa.udf.score;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Follows a series from the onset of an anomaly until it is home again: at the level from before
 * the onset, moved on by the seasons and the trend of that time. The forecast cannot tell, because
 * it soon follows the series.
 *
 * <p>A cumulative sum weighs "home" against "as far away as it has been". So the end of a spike
 * takes one row, the end of an outage a few in a row, and the end of a slight shift many.
 */
final class Incident {
  private static final double EVIDENCE = 5;
  private static final int MOST_CALM_ROWS = 4;
  private static final int SHIFT_ROWS = 3;
  private static final int LASTING_ROWS = 16;
  private static final int RELAPSE_ROWS = 64;
  private static final double DISTANCE_MEMORY = 50;
  private static final double DEVIATION_PER_NOISE = 1.25;
  private static final double USUAL_RANGE = 3;
  private static final double USUAL_DEVIATIONS = 2;
  private static final double TREND_ROWS = 200;
  private static final double STEADY = 1.3;
  private static final double ESCALATION = 3;

  /** What must be as before for the incident to end. */
  private enum Sign {
    LEVEL,
    /** The forecast's errors, which have grown. */
    NOISE,
    /** The forecast's errors, which have died away. */
    QUIET,
    /** Nothing but a {@link Strain}. */
    STRAIN
  }

  private final Tenure tenure = new Tenure();
  private AnomalyKind kind = AnomalyKind.SPIKE;
  private Sign sign = Sign.LEVEL;
  private boolean isOpen;

  // Frozen at the onset.
  private double dayShare;
  private double weekShare;
  private double trend;
  private double deviation;
  private double band;
  private double range;

  private double home;

  /** How far the trend would have moved home. Anywhere on that way will do. */
  private double trended;

  /** A second home, in case the forecast was itself off at the onset, or NaN. */
  private double baseline;

  /** The mean distance from home, with its sign. */
  private double away;

  private double calm;

  /** After it has closed, the rows for which a relapse is watched, and the rows of one so far. */
  private int watchRows;

  private int relapseRows;

  @Nullable AnomalyKind kind() {
    return isOpen ? kind : null;
  }

  boolean isOpen() {
    return isOpen;
  }

  /** Whether there is an incident to follow, or one has just ended. */
  boolean isRecent() {
    return isOpen || watchRows > 0;
  }

  /** Whether the series is staying away from its level. */
  boolean isOutage() {
    return isOpen && kind == AnomalyKind.SHIFT && tenure.rows() > LASTING_ROWS;
  }

  /** Whether a row is the way home from an excursion. */
  boolean isEndedBy(double x) {
    return sign == Sign.LEVEL
        && tenure.rows() > (isOpen ? SHIFT_ROWS : LASTING_ROWS)
        && Math.abs(fromHome(x)) <= threshold();
  }

  /** Whether a row only goes on with an onset, and so is no news. */
  boolean isContinuedBy(double x) {
    double share = fromHome(x) / away;
    return isOpen
        && sign == Sign.LEVEL
        && tenure.rows() < SHIFT_ROWS
        && share > 0.5
        && share < ESCALATION;
  }

  /**
   * Begins one. Home is the forecast from before a jump, and the baseline for a drift.
   *
   * @param distance how far the series is from there, with its sign
   * @param band how far from a forecast one row may lie
   * @param step the least deviation that means anything
   */
  void open(
      AnomalyKind seen,
      double forecast,
      double distance,
      double band,
      double step,
      Forecaster forecaster) {
    openForStrain(seen, forecaster.rows());
    boolean drifts = seen == AnomalyKind.DRIFT;
    sign =
        seen == AnomalyKind.BURST
            ? Sign.NOISE
            : seen == AnomalyKind.STUCK ? Sign.QUIET : Sign.LEVEL;
    double noise = drifts ? forecaster.baselineNoise() : forecaster.noise();
    deviation = DEVIATION_PER_NOISE * noise + step / 4;
    // In a steady series the baseline is the better guess, as the onset has not drawn it away.
    boolean isSteady =
        forecaster.baselineNoise() < STEADY * forecaster.noise()
            && Math.abs(forecast - forecaster.baseline())
                < Math.min(USUAL_RANGE * deviation, Math.abs(distance));
    home = drifts || isSteady ? forecaster.baseline() : forecast;
    away =
        seen == AnomalyKind.SPIKE
            ? distance + forecast - home
            : Numbers.clamp(distance, USUAL_RANGE * deviation);
    trended = 0;
    this.band = band;
    range = USUAL_RANGE * forecaster.baselineNoise();
    boolean leavesBaseline =
        Math.abs(home + away - forecaster.baseline()) > Math.abs(away) / 2
            && Math.abs(away) > 2 * USUAL_DEVIATIONS * deviation;
    // A jump back from an excursion that went unreported must not hold until the next one.
    boolean wasAway = Math.abs(home - forecaster.baseline()) > range;
    baseline = leavesBaseline || wasAway ? forecaster.baseline() : Double.NaN;
    dayShare = forecaster.dayShare();
    weekShare = forecaster.weekShare();
    // A true trend has also left the long-run baseline behind.
    trend = Numbers.lesser(forecaster.trend(), (home - forecaster.baseline()) / TREND_ROWS);
  }

  /** Begins one, or renames the one that is open. */
  void openForStrain(AnomalyKind seen, long rowsBefore) {
    rename(seen);
    if (!isOpen) {
      isOpen = true;
      sign = Sign.STRAIN;
      calm = 0;
      watchRows = 0;
      tenure.begin(rowsBefore);
    }
  }

  /** Takes a new jump for a relapse, if it is on the side of an incident that has just ended. */
  boolean resumes(double x) {
    isOpen =
        watchRows > 0 && tenure.rows() > LASTING_ROWS && Math.signum(away) * fromHome(x) > room();
    calm = 0;
    return isOpen;
  }

  void rename(AnomalyKind seen) {
    kind = seen;
  }

  /** Moves home on to the next row, and lets a detour last as long as the series is away. */
  void advance(Forecaster forecaster, Detour detour) {
    if (sign != Sign.LEVEL) {
      return;
    }
    double move = forecaster.seasonMove(dayShare, weekShare);
    home = Numbers.tame(home + move);
    trended = Numbers.tame(trended + trend);
    baseline += move;
    if (isOpen && kind != AnomalyKind.BURST && tenure.rows() > SHIFT_ROWS) {
      detour.extend(home + trended, away);
    }
  }

  /**
   * Takes a row after the onset.
   *
   * @param x NaN if the row is in order
   * @return whether an incident that had just ended is back
   */
  boolean follow(
      double x, double gapMillis, boolean strained, Forecaster forecaster, AnomalyOptions options) {
    double distance = sign == Sign.NOISE ? x - forecaster.expected() : fromHome(x);
    if (Double.isNaN(x) || Math.abs(x - baseline) < USUAL_DEVIATIONS * deviation) {
      distance = 0;
    }
    if (!isOpen) {
      watchRows--;
      // What passed for a spike may have been the start of an outage with one good row in it.
      boolean wasSpike = tenure.rows() <= SHIFT_ROWS;
      double least = wasSpike ? room() : Math.max(room(), Math.abs(away) / 2);
      relapseRows = Math.signum(away) * distance > least ? relapseRows + 1 : 0;
      isOpen = relapseRows > (wasSpike ? SHIFT_ROWS : 1);
      calm = 0;
      return isOpen;
    }
    boolean isNewNormal = tenure.endsAfter(gapMillis);
    boolean isHome =
        sign == Sign.QUIET
            ? forecaster.recentNoise() > deviation / 3
            : sign == Sign.STRAIN || weigh(distance, options);
    // A burst is also over when the forecast fits again, wherever in its range the series now is.
    isHome |=
        kind == AnomalyKind.BURST
            && sign != Sign.STRAIN
            && tenure.rows() > LASTING_ROWS
            && forecaster.recentNoise() < deviation
            && Math.abs(distance) < room();
    if (isNewNormal || (isHome && !strained)) {
      boolean mayRelapse = sign == Sign.LEVEL && kind != AnomalyKind.BURST && !isNewNormal;
      watchRows = mayRelapse ? rowsToWatch() : 0;
      relapseRows = 0;
      isOpen = false;
    } else if (kind == AnomalyKind.SPIKE && tenure.rows() >= SHIFT_ROWS && calm == 0) {
      kind = AnomalyKind.SHIFT;
    }
    return false;
  }

  /** An outage may come back, and a spike has ended on the word of one row. */
  private int rowsToWatch() {
    long rows = tenure.rows();
    return rows > LASTING_ROWS ? RELAPSE_ROWS : rows <= SHIFT_ROWS ? LASTING_ROWS : 0;
  }

  private double fromHome(double x) {
    return Numbers.lesser(x - home, x - home - trended);
  }

  /** Adds a row's evidence, and says whether there is enough that the series is home. */
  private boolean weigh(double distance, AnomalyOptions options) {
    double side = away < 0 ? -1 : 1;
    if (-side * distance > room() && options.watches(-side) && kind != AnomalyKind.STUCK) {
      kind = AnomalyKind.BURST;
    }
    boolean isBurst = kind == AnomalyKind.BURST;
    boolean isTwoSided = isBurst || (kind == AnomalyKind.STUCK && Math.abs(distance) > room());
    double size = isTwoSided ? Math.abs(distance) : side * distance;
    double weight = Math.min(1e6, Math.max(1, Math.abs(away) / deviation));
    double evidence = Numbers.clamp((threshold() - size) / deviation, 1e6) * weight;
    long calmRows = isBurst ? LASTING_ROWS : MOST_CALM_ROWS;
    if (kind == AnomalyKind.SPIKE || kind == AnomalyKind.MISSED_PEAK) {
      calmRows = Math.min(calmRows, (tenure.rows() + 1) / 2);
    }
    calm = Math.max(0, Math.min(EVIDENCE, calm + Math.min(1.001 * EVIDENCE / calmRows, evidence)));
    if (calm == 0) {
      away += (side * size - away) * Numbers.gain(tenure.rows() + 1, DISTANCE_MEMORY);
    }
    return calm >= EVIDENCE;
  }

  /** How far from home the series may be by chance. */
  private double room() {
    return Math.max(band, range);
  }

  /** The distance from home that parts the rows that are back from those that are not. */
  private double threshold() {
    double least = kind == AnomalyKind.BURST ? USUAL_DEVIATIONS * deviation : deviation / 2;
    // Within its usual range will do, if it has had time to wander there or has come most of the
    // way.
    double wander = Math.max(Math.abs(away) / 5, deviation * Math.sqrt((double) tenure.rows()));
    double reach = Math.max(band, Math.min(range, wander));
    return Math.max(least, Math.min(Math.abs(away) / 2, reach));
  }

  void sync(StateIo io) throws IOException {
    isOpen = io.sync(isOpen);
    watchRows = io.sync(watchRows);
    if (!isRecent()) {
      return;
    }
    tenure.sync(io);
    kind = io.sync(kind);
    sign = io.sync(sign);
    dayShare = io.sync(dayShare);
    weekShare = io.sync(weekShare);
    trend = io.sync(trend);
    deviation = io.sync(deviation);
    band = io.sync(band);
    range = io.sync(range);
    home = io.sync(home);
    trended = io.sync(trended);
    baseline = io.sync(baseline);
    away = io.sync(away);
    calm = io.sync(calm);
    relapseRows = io.sync(relapseRows);
  }
}
