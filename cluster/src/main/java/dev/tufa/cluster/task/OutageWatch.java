package dev.tufa.cluster.task;

import dev.tufa.streaming.operator.Outage;
import java.util.function.Consumer;

/**
 * Finds the outages of a rule's input: the times in which Kafka was not read to its end, because
 * the job or the brokers were down, or a backlog was read.
 */
final class OutageWatch {
  /** A source that keeps up says so several times a second. */
  static final long USUAL_WAIT_MILLIS = 2_000;

  private final int depth;
  private final Consumer<Outage> told;
  private boolean restarted;
  private long settled;
  private long toldThrough;

  /** The clock reading at which the current outage began; 0 if there is none. */
  private long since;

  /** {@code restoredClock} is 0 for a job that starts afresh. */
  OutageWatch(long restoredClock, int depth, Consumer<Outage> told) {
    this.depth = depth;
    this.told = told;
    restarted = restoredClock > 0;
    settled = restoredClock;
  }

  /** Comes before the rule's clock moves to {@code next}, for rows or for a timer. */
  void advance(long clock, long next) {
    if (settled == 0 || next <= toldThrough || next - settled <= USUAL_WAIT_MILLIS) {
      return;
    }
    long end = next;
    if (since == 0) {
      since = clock;
    } else {
      end = Outage.toldAhead(since, next);
    }
    told.accept(new Outage(since, end, end - Math.max(settled, toldThrough), restarted, depth));
    toldThrough = end;
    restarted = false;
  }

  /** All that Kafka held at this time has come. */
  void settle(long clock, long millis) {
    if (millis > settled) {
      advance(clock, millis);
      settled = millis;
      since = 0;
      restarted = false;
    }
  }
}
