package dev.tufa.storage.job;

import dev.tufa.storage.log.Retention;
import dev.tufa.streaming.operator.Operator;

/**
 * The settings of a job that do not change its output.
 *
 * @param snapshotEveryRows {@link #AUTOMATIC} for a million rows, or more if snapshots are slow
 * @param maxFrameRows how many rows one key's window may hold
 * @param maxStateBytes {@link #AUTOMATIC} to share half of the heap with the other jobs
 * @param retention that of the job's output
 */
public record JobOptions(
    long snapshotEveryRows,
    long maxKeys,
    int maxFrameRows,
    long maxStateBytes,
    Retention retention) {
  public static final long AUTOMATIC = -1;
  public static final JobOptions DEFAULT =
      new JobOptions(
          AUTOMATIC, Long.MAX_VALUE, Operator.DEFAULT_MAX_FRAME_ROWS, AUTOMATIC, Retention.FOREVER);
}
