package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Scores a ratio of counts. A row is an anomaly when the ratio is unusual for the series, as an
 * {@link AnomalyDetector} sees it, and its counts are also too large for that to be chance.
 * docs/detection.md gives the method. Deterministic. Not thread-safe.
 */
public final class RatioDetector {
  private static final int STATE_VERSION = 1;

  /** In standard deviations: chance goes this far about 3 times in a million rows. */
  private static final double LIMIT = 4.5;

  private static final double FADE = 0.999;
  private static final double RECENT_FADE = 0.9;
  private static final int LONGEST_HOLD_OFF = 180;

  /** A row with less than this share of the recent count cannot show that an incident is over. */
  private static final double TELLING_SHARE = 0.1;

  private final AnomalyOptions options;
  private final AnomalyDetector series;

  // Fading sums over the rows outside incidents.
  private double parts;
  private double wholes;
  private double squaredWholes;

  // Fading sums over the last few rows, which may show together what none shows alone.
  private double recentParts;
  private double recentWholes;
  private double largestRecentWhole;

  /** The rate that was expected of the last row. */
  private double rate;

  /** For so many rows the series may be holding off after an alarm that chance explained. */
  private int doubtedRows;

  private boolean inIncident;
  private double score;

  public RatioDetector(AnomalyOptions options) {
    this.options = options;
    series = new AnomalyDetector(options.withAnyDeviation());
  }

  /**
   * Takes the next counts. A whole of 0, NaN and infinities leave the model as it was.
   *
   * @return whether they were scored
   * @throws IllegalArgumentException unless the part is from 0 to the whole
   */
  public boolean add(double part, double whole, long timeMillis) {
    if (!Double.isFinite(part) || !Double.isFinite(whole)) {
      return false;
    }
    if (part < 0 || part > whole) {
      throw new IllegalArgumentException(
          "the part must be from 0 to the whole, and is " + part + " of " + whole);
    }
    if (whole == 0) {
      return false;
    }
    boolean isWarm = series.rows() >= AnomalyDetector.WARM_UP_ROWS;
    if (!isWarm) {
      learn(part, whole);
      rate = usualRate();
    }
    largestRecentWhole = Math.max(whole, largestRecentWhole * RECENT_FADE);
    if (inIncident && whole < TELLING_SHARE * largestRecentWhole) {
      score = Scores.ofNormal(evidence(part, whole));
      return true;
    }
    double usualWhole = Math.max(1, squaredWholes / wholes);
    double steadied = steadied(part, whole, usualWhole);
    if (!series.add(steadied, timeMillis)) {
      return false;
    }
    // A forecast passes over rare events, so within one event a row the plain mean is better.
    double forecast = series.expectedValue();
    rate = possible(forecast + Numbers.clamp(usualRate() - forecast, 1 / usualWhole));
    judge(evidence(part, whole), steadied);
    if (!inIncident) {
      learn(part, whole);
    }
    return true;
  }

  /**
   * The fewer a row's trials, the more its ratio is one as surprising in a row of the usual count.
   */
  private double steadied(double part, double whole, double usualWhole) {
    double alike = rate + Math.sqrt(rate * (1 - rate) / usualWhole) * surprise(part, whole, rate);
    double fullness = Math.min(1, whole / usualWhole);
    return fullness * part / whole + (1 - fullness) * alike;
  }

  private void learn(double part, double whole) {
    parts = parts * FADE + part + Numbers.TINY;
    wholes = wholes * FADE + whole;
    squaredWholes = squaredWholes * FADE + whole * whole;
  }

  private double usualRate() {
    return possible(parts / wholes);
  }

  /** What has never happened is taken to have happened half a time. */
  private double possible(double share) {
    double least = Math.max(1e-15, 0.5 / (wholes + 1));
    return Math.max(least, Math.min(1 - least, share));
  }

  /** How far the counts are beyond chance, where 1 is the limit. */
  private double evidence(double part, double whole) {
    double limit = LIMIT * options.limitFactor();
    double deviation = part / whole - rate;
    double alone = Math.abs(surpriseButForOne(part, whole, rate)) / limit;
    recentParts = alone >= 1 ? 0 : recentParts * RECENT_FADE + part + Numbers.TINY;
    recentWholes = alone >= 1 ? 0 : recentWholes * RECENT_FADE + whole;
    double together =
        alone >= 1
            ? 0
            : Math.signum(deviation) * surpriseButForOne(recentParts, recentWholes, usualRate());
    return options.wants(deviation) ? Math.max(alone, together / limit) : 0;
  }

  private void judge(double evidence, double steadied) {
    boolean isOutside = steadied > series.upperBound() || steadied < series.lowerBound();
    boolean isOwed = !inIncident && (series.inIncident() || (doubtedRows > 0 && isOutside));
    boolean isAnomaly = evidence >= 1 && (series.isAnomaly() || isOwed);
    score =
        isAnomaly
            ? Math.min(Scores.ofAnomaly(evidence), Math.max(Detector.THRESHOLD, series.score()))
            : Math.min(Scores.ofNormal(evidence), series.score());
    inIncident = isAnomaly || (inIncident && series.inIncident());
    doubtedRows =
        inIncident ? 0 : series.isAnomaly() ? LONGEST_HOLD_OFF : Math.max(0, doubtedRows - 1);
  }

  /** One event is never evidence, however rare such events have been. */
  private static double surpriseButForOne(double part, double whole, double rate) {
    return surprise(part - Numbers.clamp(part - whole * rate, 1), whole, rate);
  }

  /** The binomial deviance residual, which is close to a standard normal even for small counts. */
  private static double surprise(double part, double whole, double rate) {
    return Math.copySign(Math.sqrt(Numbers.deviance(part, whole, rate)), part - whole * rate);
  }

  /** In [0, 1], as {@link Detector#score} is. */
  public double score() {
    return score;
  }

  public boolean isAnomaly() {
    return score >= Detector.THRESHOLD;
  }

  public boolean inIncident() {
    return inIncident;
  }

  /** The time of the last row, which also serves for a row that has none. */
  public long time() {
    return series.time();
  }

  public long rows() {
    return series.rows();
  }

  public long sizeBytes() {
    return 144 + series.sizeBytes();
  }

  public void write(DataOutput out) throws IOException {
    sync(StateIo.writing(out));
    series.write(out);
  }

  /** Restores what {@link #write} wrote, into a new detector with the same options. */
  public void read(DataInput in) throws IOException {
    sync(StateIo.reading(in));
    series.read(in);
  }

  private void sync(StateIo io) throws IOException {
    io.version(STATE_VERSION);
    parts = io.sync(parts);
    wholes = io.sync(wholes);
    squaredWholes = io.sync(squaredWholes);
    recentParts = io.sync(recentParts);
    recentWholes = io.sync(recentWholes);
    largestRecentWhole = io.sync(largestRecentWhole);
    rate = io.sync(rate);
    doubtedRows = io.sync(doubtedRows);
    inIncident = io.sync(inIncident);
  }
}
