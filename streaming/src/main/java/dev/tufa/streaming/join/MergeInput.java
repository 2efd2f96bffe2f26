package dev.tufa.streaming.join;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.time.Timing;
import java.util.List;

/**
 * One of the live inputs of a {@link StreamMerge}.
 *
 * @param delayMillis how long after their dates its rows are made, at most, as windows are
 */
public record MergeInput(
    Schema schema, List<Integer> keys, int timeColumn, Timing timing, long delayMillis) {
  /** Longer than any two dates lie apart, and short enough to be computed with. */
  private static final long LONGEST_MILLIS = Long.MAX_VALUE >> 12;

  public MergeInput {
    delayMillis = Math.min(delayMillis, LONGEST_MILLIS);
  }

  long latenessMillis() {
    return Math.min(timing.latenessMillis(), LONGEST_MILLIS);
  }
}
