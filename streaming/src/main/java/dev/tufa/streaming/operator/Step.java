package dev.tufa.streaming.operator;

/**
 * The circumstances of one pass through a pipeline.
 *
 * @param clock the log's record of the wall clock, in milliseconds since 1970, or {@link #NO_CLOCK}
 *     on history
 */
public record Step(Kind kind, long clock, RowProblems problems) {
  public static final long NO_CLOCK = Long.MIN_VALUE;

  /** A step of a query on history, which any failure ends. */
  public static final Step BOUNDED_ROWS = new Step(Kind.ROWS, NO_CLOCK, RowProblems.STRICT);

  /** Why the pipeline runs. */
  public enum Kind {
    /** Rows arrived, at the time of the last tick. */
    ROWS,
    /** The clock moved. Timers fire in such a step only, and every row of it has the cause 0. */
    TICK,
    /** A bounded input ended. A live one never does. */
    END
  }
}
