package dev.tufa.udf.score;

import java.io.IOException;

/**
 * A {@link Judge} with another habit, at work beside the one in office. It has forgotten all that
 * the other has learnt, so it takes over only once it has kept as quiet for a long while, or has
 * shown a few of the other's alarms to be needless.
 */
final class Probation {
  private static final int LEAST_ROWS = 32;
  private static final int QUIET_ROWS = 512;
  private static final int NEEDLESS_ALARMS = 3;

  private final AnomalyOptions options;
  private Judge judge;
  private int needlessAlarms;

  Probation(AnomalyOptions options, Habit habit) {
    this.options = options;
    judge = new Judge(options, habit);
  }

  Judge judge() {
    return judge;
  }

  /** Compares the two verdicts on a row. An alarm of its own starts the probation again. */
  void compare(boolean otherAlarmed) {
    if (judge.rows() <= AnomalyDetector.WARM_UP_ROWS || judge.habit().isBeyondDoubt()) {
      return;
    }
    boolean alarmed = judge.model().score() >= Detector.THRESHOLD;
    if (alarmed && !otherAlarmed) {
      judge = new Judge(options, judge.habit());
      needlessAlarms = 0;
    } else if (otherAlarmed && !alarmed) {
      needlessAlarms++;
    }
  }

  boolean isOver() {
    boolean isProved = judge.habit().isBeyondDoubt() || needlessAlarms >= NEEDLESS_ALARMS;
    return judge.rows() >= (isProved ? LEAST_ROWS : QUIET_ROWS);
  }

  void sync(StateIo io, Habits habits) throws IOException {
    judge.sync(io);
    judge.syncHabit(io, habits);
    needlessAlarms = io.sync(needlessAlarms);
  }
}
