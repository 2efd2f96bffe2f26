package dev.tufa.udf.score;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Judges each row against a forecast. A row is <em>rare</em> when its error, alone or smoothed over
 * a few rows, passes the {@link RarityLimits}, and <em>unprecedented</em> when it carries the
 * series past the {@link RecordLimits}. Either is an anomaly, unless it continues one already
 * reported, and begins an {@link Incident}.
 */
final class AnomalyModel {
  private static final double UNIT_SLACK = 1.2;
  private static final double NOISE_FLOOR = 5.4;
  private static final double YOUNG_ROWS = 12;
  private static final double SMOOTHING_GAIN = 0.35;
  private static final double SMOOTHED_NOISE_GAIN = 0.46;
  private static final double REACH_GROWTH = 6;
  private static final double REACH_FADE = 0.9995;
  private static final double HABIT_MARGIN = 1.15;
  private static final double RESTLESS = 2;
  private static final int FIRST_BLOCK_ROWS = 4;
  private static final int BLOCKS_BEFORE_MERGE = 16;

  // A flat series has no scale, so its least move must not outrank every other anomaly.
  private static final double FLAT_LIMIT = 2;
  private static final double FLAT_SEVERITY = 4;

  private final AnomalyOptions options;
  private final Cadence cadence = new Cadence();
  private final Forecaster forecaster = new Forecaster();
  private final RarityLimits single = new RarityLimits();
  private final RarityLimits smoothed = new RarityLimits();
  private final RecordLimits records = new RecordLimits();
  private final Quantum quantum = new Quantum();
  private final DailyHabits dailyHabits = new DailyHabits();
  private final Apprenticeship apprenticeship = new Apprenticeship();
  private final Detour detour = new Detour();
  private final PeakWatch peaks = new PeakWatch();
  private final Alarms alarms = new Alarms();
  private final Incident incident = new Incident();

  /** Subtracted from every value, so that a large offset costs no precision. */
  private double origin;

  private long rows;
  private long lastTime;
  private int blockRows = FIRST_BLOCK_ROWS;
  private int blockFill;
  private double smoothedError;

  /** The largest recent error. One row can teach the limits only a few times as much. */
  private double reach;

  private boolean wasStrained;

  // The readings for the last row.
  private double score;
  private double expected;
  private double roomAbove;
  private double roomBelow;

  AnomalyModel(AnomalyOptions options) {
    this.options = options;
  }

  /**
   * Learns the first rows all at once, which keeps an outlier among them from setting the scale.
   */
  void start(double[] values, double[] times, Strain strain) {
    Numbers.tameOutliers(values);
    origin = values[0];
    lastTime = (long) times[0];
    cadence.start(times);
    forecaster.resetSeasons(cadence.slotMillis());
    for (int i = 0; i < values.length; i++) {
      add(values[i], (long) times[i], 0, Habit.NONE, strain);
    }
  }

  /** Takes a row that is in order, as far as its value goes, and teaches nothing. */
  void pass(double gapMillis, Strain strain) {
    score = 0;
    if (incident.isOpen()) {
      incident.follow(Double.NaN, gapMillis, strain.ratio() > 1, forecaster, options);
    }
    judgeStrain(strain);
    expected = origin + forecaster.mean();
    roomAbove = single.limit(1) * options.limitFactor();
    roomBelow = single.limit(-1) * options.limitFactor();
  }

  /** Judges the residual that a habit has left of a row. */
  void add(double value, long time, double gapMillis, Habit habit, Strain strain) {
    rows++;
    cadence.observe((double) (time - lastTime));
    lastTime = time;
    if (apprenticeship.endsWeek(time)) {
      endWeek(time);
    }
    forecaster.predict(time);
    if (incident.isRecent()) {
      incident.advance(forecaster, detour);
    }
    double x = value - origin;
    double forecast = forecaster.expected();
    double resolution = Numbers.resolution(Math.abs(origin) + Math.abs(forecast)) + habit.grain();
    double error = x - forecast;
    double bounded =
        rows <= Judge.BUFFERED_ROWS ? error : Numbers.clamp(error, REACH_GROWTH * reach);
    reach = Math.max(reach * REACH_FADE, Math.abs(reach > resolution ? bounded : error));
    double noiseFactor = forecaster.noiseFactor();
    double drift = detour.drift(forecast);
    double surprise = error - Numbers.lesser(error, -drift);
    detour.observe(x, forecast, surprise, forecaster.noise() * noiseFactor + resolution);
    double boundedSurprise = Numbers.lesser(surprise, bounded);
    smoothedError += (boundedSurprise + Numbers.TINY - smoothedError) * SMOOTHING_GAIN;

    double daily = HABIT_MARGIN * dailyHabits.observe(time, Math.abs(surprise));
    // A spike that comes in this hour every day must not raise the limits for the other hours.
    if (Math.abs(surprise) > daily || daily < single.limit(surprise) * noiseFactor) {
      double inverseNoise = 1 / noiseFactor;
      single.observe(boundedSurprise * inverseNoise);
      smoothed.observe(smoothedError * inverseNoise);
    }
    boolean wasRestless = forecaster.recentNoise() > RESTLESS * forecaster.noise() + resolution;
    apprenticeship.observe(bounded, forecast + bounded - forecaster.baseline());
    forecaster.learn(x, resolution, incident.isOutage());
    double record = records.rate(forecast + bounded, forecaster, rows);

    quantum.observe(x, resolution);
    // A move of one unit is never a surprise.
    double slack = resolution + UNIT_SLACK * quantum.step();
    double minDeviation = options.minDeviation() > 0 ? options.minDeviation() / habit.unit() : 0;
    double least = Math.max(minDeviation, daily);
    double scale = noiseFactor * options.limitFactor();
    expected = origin + forecast;
    roomAbove = Math.max(least, single.limit(1) * scale + slack) + Math.max(0, -drift);
    roomBelow = Math.max(least, single.limit(-1) * scale + slack) + Math.max(0, drift);
    if (rows > AnomalyDetector.WARM_UP_ROWS) {
      double size = Math.abs(surprise);
      double limit = single.limit(surprise) * scale + slack;
      double rare = Math.max(size / limit, smoothedRatio(surprise, scale, slack));
      boolean wanted = options.watches(surprise) && size >= minDeviation;
      boolean gross = wanted && size > single.grossLimit(surprise) * scale + slack;
      boolean returning = incident.isRecent() && incident.isEndedBy(x);
      boolean isNews =
          alarms.admits(rare, record, wanted && !returning, gross && !returning, returning, cadence)
              && (size > daily || daily < limit / 2);
      if (incident.isRecent()) {
        isNews &= !incident.isContinuedBy(x);
        isNews |= incident.follow(x, gapMillis, strain.ratio() > 1, forecaster, options);
      }
      // A record says that a row is new. How bad it is, only its error tells.
      double severity = Math.max(rare, Math.min(record, 1 + 0.01 * rare));
      severity = limit > FLAT_LIMIT * resolution ? severity : Math.min(severity, FLAT_SEVERITY);
      score = isNews ? Scores.ofAnomaly(severity) : wanted ? Scores.ofNormal(severity) : 0;
      if (isNews && !incident.isOpen() && !incident.resumes(x)) {
        openIncident(x, forecast - drift, rare > 1, wasRestless, slack, habit);
      }
      judgeStrain(strain);
    }
    if (rows <= AnomalyDetector.WARM_UP_ROWS) {
      peaks.start(usual(habit));
    }
    peaks.observe(habit.value(value), usual(habit));
    if (++blockFill >= blockRows) {
      endBlock(resolution);
    }
  }

  private double smoothedRatio(double error, double scale, double slack) {
    // Negative if the row is on the other side, and so adds nothing to the run.
    double run = smoothedError * Math.copySign(1, error);
    return error == 0 ? 0 : run / (smoothed.limit(error) * scale + slack * SMOOTHED_NOISE_GAIN);
  }

  /** A strain is an anomaly as it passes its limit. */
  private void judgeStrain(Strain strain) {
    boolean strained = strain.ratio() > 1;
    if (strained && !wasStrained) {
      score = Math.max(score, Scores.ofAnomaly(strain.ratio()));
      incident.openForStrain(strain.kind(), rows);
    } else if (strain.ratio() > 0) {
      score = Math.max(score, Scores.ofNormal(Math.min(1, strain.ratio())));
    }
    wasStrained = strained;
  }

  private double usual(Habit habit) {
    return habit.value(origin + forecaster.baseline());
  }

  private void openIncident(
      double x, double forecast, boolean sudden, boolean wasRestless, double slack, Habit habit) {
    int view = records.leader(forecaster);
    double away = sudden ? x - forecast : records.signal(view, forecaster);
    AnomalyKind kind = sudden ? AnomalyKind.SPIKE : RecordLimits.kind(view, away);
    double band = single.limit(away) * options.limitFactor() + slack;
    incident.open(kind, forecast, away, band, slack, forecaster);
    if (sudden && wasRestless) {
      incident.rename(AnomalyKind.BURST);
    } else if ((sudden || kind == AnomalyKind.DRIFT)
        && habit.keepsTime()
        && peaks.explains(-away * habit.unit(), sudden, usual(habit), habit.value(expected))) {
      incident.rename(AnomalyKind.MISSED_PEAK);
    }
  }

  private void endWeek(long time) {
    boolean forgets = apprenticeship.wentFarBetter();
    if (forgets) {
      forecaster.settle(apprenticeship.noise(), apprenticeship.offSeason());
      single.keepLast(Math.max(1, apprenticeship.rows() / blockRows));
      smoothed.keepLast(Math.max(1, apprenticeship.rows() / blockRows));
    }
    if (apprenticeship.weeks() == 2) {
      // Only now has the weekly profile seen each slot twice, and can be judged fairly.
      forecaster.reweigh(Math.max(AnomalyDetector.WARM_UP_ROWS, apprenticeship.rows() / 7));
    }
    records.beginWeek(forgets);
    apprenticeship.beginWeek(time);
  }

  private void endBlock(double resolution) {
    double caution = 1 + YOUNG_ROWS / rows;
    double floor = NOISE_FLOOR * forecaster.noise() * caution;
    records.endBlock(
        cadence,
        forecaster.mean(),
        blockRows,
        rows,
        caution,
        floor + UNIT_SLACK * quantum.step(),
        resolution,
        options);
    single.endBlock();
    smoothed.endBlock();
    blockFill = 0;
    if (cadence.regrade()) {
      forecaster.resetSeasons(cadence.slotMillis());
    }
    if (blockRows < cadence.blockRows() && single.blocks() >= BLOCKS_BEFORE_MERGE) {
      single.mergeBlocks();
      smoothed.mergeBlocks();
      blockRows *= 2;
    }
    blockRows = Math.min(blockRows, cadence.blockRows());
    single.setLimits(cadence.pace(), rows, caution, forecaster.noise(), floor);
    smoothed.setLimits(
        cadence.pace(),
        rows,
        caution,
        forecaster.noise() * SMOOTHED_NOISE_GAIN,
        floor * SMOOTHED_NOISE_GAIN);
  }

  long rows() {
    return rows;
  }

  @Nullable AnomalyKind kind() {
    return incident.kind();
  }

  /** The least move, if the series moves in steps. */
  double step() {
    return quantum.step();
  }

  double score() {
    return score;
  }

  double expected() {
    return expected;
  }

  double lowerBound() {
    return expected - roomBelow;
  }

  double upperBound() {
    return expected + roomAbove;
  }

  long sizeBytes() {
    return 600
        + forecaster.sizeBytes()
        + single.sizeBytes()
        + smoothed.sizeBytes()
        + records.sizeBytes()
        + dailyHabits.sizeBytes();
  }

  void sync(StateIo io) throws IOException {
    cadence.sync(io);
    forecaster.sync(io);
    single.sync(io);
    smoothed.sync(io);
    records.sync(io);
    dailyHabits.sync(io);
    detour.sync(io);
    quantum.sync(io);
    alarms.syncHoldOffs(io);
    origin = io.sync(origin);
    rows = io.sync(rows);
    lastTime = io.sync(lastTime);
    blockRows = io.sync(blockRows);
    blockFill = io.sync(blockFill);
    smoothedError = io.sync(smoothedError);
    reach = io.sync(reach);
    alarms.syncRuns(io);
    if (io.version() == 1) {
      peaks.start(origin + forecaster.mean());
      return;
    }
    apprenticeship.sync(io);
    incident.sync(io);
    wasStrained = io.sync(wasStrained);
    peaks.sync(io);
  }
}
