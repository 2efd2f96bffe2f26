package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Learns every {@link Habit} that a series might have, and says which of them it does. */
final class Habits {
  /** The periods, in seconds, that schedules use. */
  private static final int[] ROUND_PERIODS = {
    10, 15, 20, 30, 60, 120, 180, 300, 600, 900, 1200, 1800, 3600, 7200, 10_800, 14_400, 21_600,
    28_800, 43_200
  };

  private static final double ROUND_WITHIN = 0.02;

  private final Counter counter = new Counter();
  private final Modes modes = new Modes();
  private final PeriodFinder finder = new PeriodFinder();
  private @Nullable Cycle cycle;
  private @Nullable Cycle onTrial;

  /** Whether the last trial took a round period for a schedule, and failed. */
  private boolean scheduleFailed;

  /**
   * Takes a row.
   *
   * @param error what the forecast missed it by
   * @param step the least move of a series that moves in steps, or 0
   */
  void learn(double value, long clock, boolean timed, double error, double step) {
    counter.learn(value, clock);
    modes.learn(value, Math.max(0, Math.abs(error) - step));
    if (cycle != null) {
      cycle.learn(value, clock, error);
    }
    double period = finder.add(value, clock);
    if (onTrial != null) {
      onTrial.learn(value, clock, error);
    } else if (period > 0 && !(timed && isSeason(period)) && (cycle == null || !cycle.fits())) {
      double round = timed && !scheduleFailed ? roundPeriod(period) : 0;
      onTrial = new Cycle(round > 0 ? round : period, finder.gap(), round > 0, value, clock);
    }
  }

  /** Days and weeks are left to the {@link Forecaster}, which knows the calendar. */
  private static boolean isSeason(double period) {
    double days = period / Cadence.DAY;
    return days > 0.9 && days < 7.5 && Math.abs(days / Math.rint(days) - 1) < 0.1;
  }

  private static double roundPeriod(double period) {
    for (int seconds : ROUND_PERIODS) {
      if (Math.abs(period / (1000.0 * seconds) - 1) < ROUND_WITHIN) {
        return 1000.0 * seconds;
      }
    }
    return 0;
  }

  /** Ends a trial that is due, and gives the habit that tells the most of those that hold. */
  Habit choose(Habit current) {
    boolean isTotal = counter.holds(current == counter);
    if (onTrial != null && (onTrial.hasHadItsTrial() || onTrial.isOverdue())) {
      if (!isTotal && onTrial.hasHadItsTrial() && onTrial.beatsItsRival()) {
        return onTrial;
      }
      scheduleFailed = onTrial.keepsToClock();
      onTrial = null;
    }
    if (isTotal) {
      return counter;
    }
    if (cycle != null && current == cycle && !cycle.misleads()) {
      return cycle;
    }
    return modes.holds(current == modes) ? modes : Habit.NONE;
  }

  /** Hears that a habit has taken over. A cycle that is not in use is forgotten. */
  void adopt(Habit habit) {
    cycle = habit instanceof Cycle ? (Cycle) habit : null;
    onTrial = onTrial == habit ? null : onTrial;
  }

  long sizeBytes() {
    return 120
        + modes.sizeBytes()
        + finder.sizeBytes()
        + (cycle == null ? 0 : cycle.sizeBytes())
        + (onTrial == null ? 0 : onTrial.sizeBytes());
  }

  void sync(StateIo io) throws IOException {
    counter.sync(io);
    modes.sync(io);
    finder.sync(io);
    cycle = sync(io, cycle);
    onTrial = sync(io, onTrial);
    scheduleFailed = io.sync(scheduleFailed);
  }

  private static @Nullable Cycle sync(StateIo io, @Nullable Cycle cycle) throws IOException {
    if (!io.sync(cycle != null)) {
      return null;
    }
    Cycle present = cycle == null ? new Cycle() : cycle;
    present.sync(io);
    return present;
  }

  /** Writes or reads which of these habits one is. */
  Habit syncChoice(StateIo io, Habit habit) throws IOException {
    List<@Nullable Habit> all = Arrays.asList(Habit.NONE, counter, modes, cycle, onTrial);
    return Objects.requireNonNull(all.get(io.sync(all.indexOf(habit))));
  }
}
