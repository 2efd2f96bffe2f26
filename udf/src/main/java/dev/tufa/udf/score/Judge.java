package dev.tufa.udf.score;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A {@link Habit}, and the model that judges what it leaves of each value. */
final class Judge {
  static final int BUFFERED_ROWS = 16;

  private final AnomalyOptions options;
  private Habit habit;
  private double[] firstValues = Numbers.EMPTY;
  private double[] firstTimes = Numbers.EMPTY;
  private int buffered;
  private @Nullable AnomalyModel model;

  Judge(AnomalyOptions options, Habit habit) {
    this.options = options;
    this.habit = habit;
  }

  Habit habit() {
    return habit;
  }

  /** Judges a row, before the habit has learnt from it. */
  void add(double value, long clock, long localTime, double gapMillis, Strain strain) {
    double residual = Numbers.tame(habit.residual(value, clock));
    habit.check(strain);
    if (model != null && Double.isNaN(residual)) {
      model.pass(gapMillis, strain);
    } else if (model != null) {
      model.add(residual, localTime, gapMillis, habit, strain);
    } else if (!Double.isNaN(residual)) {
      firstValues = Numbers.put(firstValues, buffered, residual, BUFFERED_ROWS);
      firstTimes = Numbers.put(firstTimes, buffered, (double) localTime, BUFFERED_ROWS);
      if (++buffered == BUFFERED_ROWS) {
        model = new AnomalyModel(options);
        model.start(firstValues, firstTimes, strain);
        firstValues = Numbers.EMPTY;
        firstTimes = Numbers.EMPTY;
      }
    }
  }

  long rows() {
    return model == null ? buffered : model.rows();
  }

  AnomalyModel model() {
    if (model == null) {
      throw new IllegalStateException("No value has been scored yet");
    }
    return model;
  }

  long sizeBytes() {
    return 72 + 16L * firstValues.length + (model == null ? 0 : model.sizeBytes());
  }

  void sync(StateIo io) throws IOException {
    buffered = io.sync(buffered);
    if (buffered < BUFFERED_ROWS) {
      firstValues = io.sync(firstValues);
      firstTimes = io.sync(firstTimes);
      return;
    }
    if (model == null) {
      model = new AnomalyModel(options);
    }
    model.sync(io);
  }

  void syncHabit(StateIo io, Habits habits) throws IOException {
    habit = habits.syncChoice(io, habit);
  }
}
