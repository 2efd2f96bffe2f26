package dev.tufa.streaming.time;

/**
 * How long a stream's row waits for earlier ones, and how long after its last row a key is idle.
 *
 * @param learnsWait whether no lateness was given, so that each key waits as long as the disorder
 *     that it has lately shown. The lateness is then 0.
 */
public record Timing(long latenessMillis, boolean learnsWait, long idleTimeoutMillis) {
  public static final Timing DEFAULT = new Timing(0, true, 30_000);

  /** Whether rows are put in order of time. */
  public boolean mayWait() {
    return learnsWait || latenessMillis > 0;
  }

  /** The lateness, cut to what can be added to any date. */
  long boundedLateness() {
    return Math.min(latenessMillis, Long.MAX_VALUE / 4);
  }

  /** That of this stream's rows together with another's. */
  public Timing and(Timing other) {
    long lateness = Math.max(latenessMillis, other.latenessMillis);
    return new Timing(
        lateness,
        lateness == 0 && (learnsWait || other.learnsWait),
        Math.max(idleTimeoutMillis, other.idleTimeoutMillis));
  }

  public Timing withoutWait() {
    return new Timing(0, false, idleTimeoutMillis);
  }

  /** That of a rule's output, whose rows have waited out any lateness already. */
  public Timing derived() {
    return learnsWait ? this : withoutWait();
  }
}
