package dev.tufa.streaming.breach;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * How long a condition must hold, in milliseconds: {@code FOR duration}, or {@code FOR duration IN
 * window SAMPLED EVERY sampling}.
 *
 * @param window 0 where the condition must hold without a break
 * @param step the time between evaluations, if they are of windows of which some empty ones are
 *     left out and some come a second time; else 0
 */
public record AlertClause(long duration, long window, long sampling, long step) {
  /** The most parts, joined by OR, that are told apart in one condition. */
  public static final int MAX_ALTERNATIVES = 16;

  /** From no durations, from FOR alone, or from all three. */
  public static AlertClause of(long... durations) {
    if (durations.length == 3) {
      check(durations[0] > 0, "FOR must be above zero where there is an IN.");
      check(
          durations[1] >= durations[0], "IN must be at least as long as FOR, or it is never met.");
      check(durations[2] > 0, "SAMPLED EVERY must be above zero.");
      return new AlertClause(durations[0], durations[1], durations[2], 0);
    }
    check(durations.length < 2, "A condition takes one interval (FOR) or three (FOR, IN, EVERY).");
    long duration = durations.length == 0 ? 0 : durations[0];
    check(duration >= 0, "FOR cannot be negative.");
    return new AlertClause(duration, 0, 0, 0);
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, otherwise);
    }
  }

  public AlertClause onWindowsEvery(long millis) {
    return new AlertClause(duration, window, sampling, millis);
  }

  public Progress start() {
    return new Progress(this);
  }

  /** How far one key has come towards meeting a clause. */
  public static final class Progress implements KeyState {
    private static final long NO_RUN = Long.MIN_VALUE;

    private final AlertClause clause;
    private final @Nullable BreachWindow breaches;
    private long trueSince = NO_RUN;
    private long newest = Long.MIN_VALUE;

    private Progress(AlertClause clause) {
      this.clause = clause;
      breaches = clause.window == 0 ? null : new BreachWindow(clause.window);
    }

    /** Takes the next evaluation. One that is dated before the newest counts as of that time. */
    public boolean isMetAfter(long time, boolean holds) {
      if (breaches != null) {
        if (holds && clause.step > 0) {
          bridge(breaches, time);
        }
        breaches.sample(time, holds ? clause.sampling : 0);
        return breaches.statTrueTime() >= clause.duration;
      }
      newest = clause.step > 0 && trueSince == NO_RUN ? time : Math.max(newest, time);
      if (!holds) {
        trueSince = NO_RUN;
      } else if (trueSince == NO_RUN) {
        trueSince = newest;
      }
      return holds && newest - trueSince >= clause.duration;
    }

    /** The windows that were left out between two true ones were true as well. */
    private void bridge(BreachWindow breaches, long time) {
      if (time <= breaches.end()) {
        breaches.report(time, Math.min(clause.sampling, clause.step));
      } else if (breaches.trueStreak() > 0) {
        long steps = Math.min(time - breaches.end() - 1, clause.window) / clause.step;
        for (; steps > 0; steps--) {
          breaches.sample(time - steps * clause.step, clause.sampling);
        }
      }
    }

    /** Takes an evaluation that was NULL. */
    public void skip(long time) {
      if (breaches != null) {
        breaches.sample(time, 0);
      }
    }

    /** Counts afresh, from the evaluation after the one at {@code time}. */
    public void restart(long time) {
      newest = Math.max(newest, time);
      trueSince = NO_RUN;
      if (breaches != null) {
        breaches.sample(time, 0);
        breaches.reset(false);
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(trueSince);
      out.writeLong(newest);
      if (breaches != null) {
        breaches.writeTo(out);
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      trueSince = in.readLong();
      newest = in.readLong();
      if (breaches != null) {
        breaches.readFrom(in);
      }
    }

    @Override
    public long memoryBytes() {
      return 40 + (breaches == null ? 0 : breaches.heapBytes());
    }
  }
}
