package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Scores rows of several columns together. docs/detection.md gives the method.
 *
 * <p>A row is an anomaly when its distance passes the {@link JointLimit}, or one column goes far
 * beyond its own peaks. An incident may teach the {@link JointModel} only a little, so that it is
 * still measured against what came before, while one that keeps coming back is learnt.
 *
 * <p>Deterministic, and blind to each column's scale and offset. Time per row and state grow with
 * the square of the width. Not thread-safe.
 */
public final class JointDetector implements Detector {
  public static final int MOST_COLUMNS = 256;

  private static final int STATE_VERSION = 2;
  private static final int BLOCK_ROWS = 64;
  private static final int YOUNG_REFIT_ROWS = 8;
  private static final double YOUNG_ROWS = 50;
  private static final double TRUSTED_DISTANCE = 2;
  private static final double HELD_RATIO = 1.5;
  private static final double CALM = 0.5;
  private static final int MOST_CALM_ROWS = 8;
  private static final double HABIT_MEMORY = 4096;
  private static final double HABIT_INCIDENTS = 4.5;
  private static final double HABIT_SHARE = 0.25;
  private static final int SHIFT_ROWS = 3;

  /** One incident can multiply a variance by e to this power, at most. */
  private static final double MOST_TAUGHT = 1;

  private final AnomalyOptions options;
  private final LocalClock localClock;
  private final JointLimit limit = new JointLimit();
  private final Tenure tenure = new Tenure();
  private @Nullable JointModel model;
  private long time;
  private long rows;
  private boolean timed;
  private double score;

  // Fading counts.
  private double incidents;
  private double incidentRows;

  // The incident, if there is one.
  private boolean isOpen;
  private AnomalyKind kind = AnomalyKind.SPIKE;
  private double taught;
  private int calmRows;

  public JointDetector(AnomalyOptions options) {
    this.options = options;
    localClock = new LocalClock(options.zone());
  }

  /** Takes a row whose time is unknown. Without times there are no seasons. */
  public boolean add(double[] values) {
    return add(values, time);
  }

  /**
   * Takes the next row. NaN and infinities are missing values, and a row of those alone leaves the
   * model as it was.
   *
   * @return whether the row was scored, and so whether the readings may be asked for
   * @throws IllegalArgumentException if the row is too wide, or not as wide as those before
   */
  public boolean add(double[] values, long timeMillis) {
    if (!hasValue(values)) {
      return false;
    }
    JointModel known = modelFor(values.length);
    timed |= rows > 0 && timeMillis != time;
    double gapMillis = rows == 0 ? 0 : (double) timeMillis - time;
    time = timeMillis;
    rows++;
    double distance =
        known.read(values, localClock.of(time), !isOpen || tenure.rows() < SHIFT_ROWS);
    if (rows <= Judge.BUFFERED_ROWS) {
      return false;
    }
    boolean isScored = rows > AnomalyDetector.WARM_UP_ROWS;
    if (isScored) {
      judge(known, distance, timed ? gapMillis : Cadence.MINUTE);
      limit.observe(distance, isOpen && !incidentsAreHabit());
    }
    double trust = Math.min(1, TRUSTED_DISTANCE * TRUSTED_DISTANCE / (distance * distance));
    incidents = incidents * (1 - 1 / HABIT_MEMORY) + Numbers.TINY;
    incidentRows = incidentRows * (1 - 1 / HABIT_MEMORY) + (isOpen ? 1 : Numbers.TINY);
    if (incidentsAreHabit()) {
      trust = 1;
    } else if (isOpen) {
      double leverage = known.leverage() + Numbers.TINY;
      trust = Math.min(trust, Math.max(0, MOST_TAUGHT - taught) / leverage);
      taught += trust * leverage;
    }
    known.learn(trust, gapMillis, isOpen);
    if (rows % BLOCK_ROWS == 0) {
      limit.endBlock();
      known.endBlock();
    }
    if (rows % (rows < 4 * BLOCK_ROWS ? YOUNG_REFIT_ROWS : BLOCK_ROWS) == 0) {
      known.refit();
    }
    return isScored;
  }

  private static boolean hasValue(double[] values) {
    for (double value : values) {
      if (Double.isFinite(value)) {
        return true;
      }
    }
    return false;
  }

  private JointModel modelFor(int width) {
    if (width > MOST_COLUMNS) {
      throw new IllegalArgumentException(
          "an array may have at most " + MOST_COLUMNS + " elements, not " + width);
    }
    model = model == null ? new JointModel(width) : model;
    if (model.width() != width) {
      throw new IllegalArgumentException(
          "this array has " + width + " elements, and those before it had " + model.width());
    }
    return model;
  }

  private void judge(JointModel known, double distance, double gapMillis) {
    double room = options.limitFactor() * (1 + YOUNG_ROWS / rows);
    double reach = (limit.limit() - 1) * room;
    double ratio = distance / (1 + reach);
    double ofOneColumn = known.mostOfOneColumn() / room;
    // One column can make a row an anomaly. How bad it is, the distance tells.
    double severity = ofOneColumn > 1 ? Math.max(ratio, 1.01 - 0.01 / ofOneColumn) : ratio;
    boolean wanted = options.wants(0) || options.watches(known.side(known.leader()));
    // Once an incident is under way, only its worse rows are news.
    double bar = isOpen && tenure.rows() >= SHIFT_ROWS ? HELD_RATIO : 1;
    score = !wanted ? 0 : severity > bar ? Scores.ofAnomaly(severity) : Scores.ofNormal(severity);
    if (isOpen) {
      // Calm is nearer to the usual than to the limit. The most of many columns is usually half.
      double excess = Math.max((distance - 1) / reach, 2 * ofOneColumn - 1);
      calmRows = !wanted || excess < CALM ? calmRows + 1 : 0;
      follow(known, gapMillis);
    } else if (isAnomaly()) {
      isOpen = true;
      incidents++;
      taught = 0;
      calmRows = 0;
      tenure.begin(rows);
      kind = known.breaksRelation(known.leader()) ? AnomalyKind.BROKEN_RELATION : AnomalyKind.SPIKE;
    }
  }

  private void follow(JointModel known, double gapMillis) {
    if (tenure.endsAfter(gapMillis)) {
      known.settle();
      score = Scores.ofNormal(2 * score);
      isOpen = false;
    } else if (calmRows > Math.min(MOST_CALM_ROWS, tenure.rows() / 3)) {
      isOpen = false;
    } else if (tenure.rows() >= SHIFT_ROWS && known.staysOut(known.leader())) {
      kind = AnomalyKind.SHIFT;
    }
  }

  /** Whether incidents come so often and last so long that they are how the series behaves. */
  private boolean incidentsAreHabit() {
    return incidents >= HABIT_INCIDENTS
        && incidentRows > HABIT_SHARE * Math.min((double) rows, HABIT_MEMORY);
  }

  @Override
  public double score() {
    return score;
  }

  @Override
  public @Nullable AnomalyKind kind() {
    return isOpen ? kind : null;
  }

  /** Each column's share in the last row's score. They sum to 1, unless the row is wholly usual. */
  public double[] causes() {
    if (model == null) {
      throw new IllegalStateException("No row has been scored yet");
    }
    double[] shares = new double[model.width()];
    double total = Numbers.TINY;
    for (int i = 0; i < shares.length; i++) {
      shares[i] = model.blame(i);
      total += shares[i];
    }
    for (int i = 0; i < shares.length; i++) {
      shares[i] /= total;
    }
    return shares;
  }

  @Override
  public long rows() {
    return rows;
  }

  @Override
  public long sizeBytes() {
    return 184 + limit.sizeBytes() + (model == null ? 0 : model.sizeBytes());
  }

  @Override
  public void write(DataOutput out) throws IOException {
    sync(StateIo.writing(out));
  }

  @Override
  public void read(DataInput in) throws IOException {
    sync(StateIo.reading(in));
  }

  private void sync(StateIo io) throws IOException {
    io.version(STATE_VERSION);
    int width = io.length(model == null ? 0 : model.width());
    if (width == 0) {
      return;
    }
    modelFor(width).sync(io);
    limit.sync(io);
    tenure.sync(io);
    time = io.sync(time);
    rows = io.sync(rows);
    timed = io.sync(timed);
    incidents = io.sync(incidents);
    incidentRows = io.sync(incidentRows);
    isOpen = io.sync(isOpen);
    kind = io.sync(kind);
    taught = io.sync(taught);
    calmRows = io.sync(calmRows);
  }
}
