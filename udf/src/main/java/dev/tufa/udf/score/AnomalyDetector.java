package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Scores one series, a row at a time, with nothing to tune. docs/detection.md gives the method.
 *
 * <p>When the series proves to have another {@link Habit}, a new {@link Judge} takes over after a
 * {@link Probation}, so that no row goes unjudged.
 *
 * <p>Deterministic, and blind to scale and offset. Time per row is constant on average. State is a
 * few hundred bytes for the first rows and grows with the span of time seen, to at most 25 KB. Not
 * thread-safe.
 */
public final class AnomalyDetector implements Detector {
  /** The number of values that are learnt before the first is scored. */
  public static final int WARM_UP_ROWS = 24;

  private static final int STATE_VERSION = 2;
  private static final int ROWS_BEFORE_HABITS = 100;
  private static final int ROWS_BETWEEN_CHOICES = 16;

  private final AnomalyOptions options;
  private final LocalClock localClock;
  private final StuckWatch stuck = new StuckWatch();
  private final Strain strain;
  private Judge judge;
  private @Nullable Probation probation;

  /** Made late, so that a key with few rows stays small. */
  private @Nullable Habits habits;

  private long time;
  private long rows;

  /** Whether the time has ever moved. If not, cycles are counted in rows. */
  private boolean timed;

  public AnomalyDetector(AnomalyOptions options) {
    this.options = options;
    localClock = new LocalClock(options.zone());
    strain = new Strain(options);
    judge = new Judge(options, Habit.NONE);
  }

  /** Takes a value whose time is unknown. Without times there are no seasons. */
  public boolean add(double value) {
    return add(value, time);
  }

  /**
   * Takes the next value. NaN and infinities leave the model as it was.
   *
   * @return whether the value was scored, and so whether the readings may be asked for
   */
  public boolean add(double value, long timeMillis) {
    if (!Double.isFinite(value)) {
      return false;
    }
    if (habits != null && rows % ROWS_BETWEEN_CHOICES == 0) {
      reconsider(habits);
    }
    timed |= rows > 0 && timeMillis != time;
    double gapMillis = timed ? (double) timeMillis - time : Cadence.MINUTE;
    time = timeMillis;
    rows++;
    double x = Numbers.tame(value);
    long clock = timed ? time : rows;
    long localTime = localClock.of(time);
    strain.clear();
    if (probation != null) {
      probation.judge().add(x, clock, localTime, gapMillis, strain);
      strain.clear();
    }
    double repeats = stuck.add(x);
    if (repeats > 0) {
      strain.offer(AnomalyKind.STUCK, repeats, 0);
    }
    judge.add(x, clock, localTime, gapMillis, strain);
    if (probation != null) {
      probation.compare(isAnomaly());
    }
    if (rows > ROWS_BEFORE_HABITS) {
      habits = habits == null ? new Habits() : habits;
      habits.learn(
          x, clock, timed, x - expectedValue(), judge.model().step() * judge.habit().unit());
    }
    return rows > WARM_UP_ROWS;
  }

  private void reconsider(Habits known) {
    // A new judge would not know of an open incident, which may itself look like a habit.
    if (probation != null && probation.isOver() && !inIncident()) {
      judge = probation.judge();
      probation = null;
      known.adopt(judge.habit());
    }
    Habit best = known.choose(judge.habit());
    if (best == judge.habit() || (best.isBeyondDoubt() && inIncident())) {
      probation = null;
    } else if (probation == null || probation.judge().habit() != best) {
      probation = new Probation(options, best);
    }
  }

  @Override
  public double score() {
    return judge.model().score();
  }

  @Override
  public @Nullable AnomalyKind kind() {
    return judge.model().kind();
  }

  @Override
  public long rows() {
    return rows;
  }

  long time() {
    return time;
  }

  /** The forecast for the last row, made before it was seen. So are the bounds. */
  public double expectedValue() {
    return judge.habit().value(judge.model().expected());
  }

  public double lowerBound() {
    return judge.habit().lowestValue(judge.model().lowerBound());
  }

  public double upperBound() {
    return judge.habit().highestValue(judge.model().upperBound());
  }

  @Override
  public long sizeBytes() {
    return 64
        + judge.sizeBytes()
        + (probation == null ? 0 : 24 + probation.judge().sizeBytes())
        + (habits == null ? 0 : 104 + habits.sizeBytes());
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
    time = io.sync(time);
    judge.sync(io);
    localClock.sync(io, time);
    if (io.version() == 1) {
      // It knew no habits, which are learnt from here on.
      rows = judge.rows();
      timed = time != 0;
      return;
    }
    rows = io.sync(rows);
    timed = io.sync(timed);
    stuck.sync(io);
    if (io.sync(habits != null)) {
      habits = habits == null ? new Habits() : habits;
      habits.sync(io);
      judge.syncHabit(io, habits);
      if (io.sync(probation != null)) {
        probation = probation == null ? new Probation(options, Habit.NONE) : probation;
        probation.sync(io, habits);
      }
    }
  }
}
