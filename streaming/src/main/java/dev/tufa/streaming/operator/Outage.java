package dev.tufa.streaming.operator;

import java.util.concurrent.TimeUnit;

/**
 * A time in which rows could not reach a stream: Tufa was down or stalled, or a source was cut off.
 * It says nothing about the devices, so timers allow for it. One that is still going on is told in
 * parts, each with the same {@code since}.
 *
 * @param since the clock reading at which it began
 * @param end where this part ends, which may lie a little ahead
 * @param lostMillis the length of this part
 * @param depth 1 in a plain log, and one more in each log derived from it
 */
public record Outage(long since, long end, long lostMillis, boolean isRestart, int depth) {
  private static final long LONGEST_HOLD_MILLIS = TimeUnit.HOURS.toMillis(15);
  private static final long MOST_AHEAD_MILLIS = 10_000;
  private static final int AHEAD_DIVISOR = 10;

  /**
   * Where a lasting outage's next part ends: up to a tenth of its age ahead, so that parts are few.
   */
  public static long toldAhead(long since, long now) {
    return now + Math.min(MOST_AHEAD_MILLIS, (now - since) / AHEAD_DIVISOR);
  }

  /** False for a key whose last row came during the outage, and so by another way. */
  public boolean cutOff(long arrival) {
    return arrival != Step.NO_CLOCK && arrival <= since;
  }

  /** When the rows that were held up should have come, through the rules that lie before. */
  public long backlogBy(long idleTimeoutMillis) {
    long longest = isRestart ? LONGEST_HOLD_MILLIS : Math.min(LONGEST_HOLD_MILLIS, end - since);
    return end + depth * Math.min(idleTimeoutMillis, longest);
  }

  /** As the readers of a rule's output hear of it. */
  public Outage deeper() {
    return new Outage(since, end, lostMillis, isRestart, depth + 1);
  }
}
