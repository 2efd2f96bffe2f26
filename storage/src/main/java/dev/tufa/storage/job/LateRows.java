package dev.tufa.storage.job;

import dev.tufa.storage.log.Appended;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Tells a writer which jobs found its rows late. The writer waits for them, but only briefly for
 * one that may be busy for long with a backlog, a snapshot or a restore. The rows are stored by
 * then, so nothing here fails.
 */
final class LateRows {
  /** A job that is further behind than this is not waited for at all. */
  private static final long MAX_LAG_ROWS = 1_000_000;

  private static final long BUSY_LAG_ROWS = 10_000;

  /** Of all jobs, because a small one may be waiting for a worker. */
  private static final long BUSY_STATE_BYTES = 8 << 20;

  private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long NANOS_PER_ROW = 5_000;

  /** Enough for a new rule to be compiled on a crowded machine. */
  private static final long PATIENT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final StateLimits limits;
  private final Appended rows;
  private final BooleanSupplier cancelled;
  private final long startNanos = System.nanoTime();

  LateRows(StateLimits limits, Appended rows, BooleanSupplier cancelled) {
    this.limits = limits;
    this.rows = rows;
    this.cancelled = cancelled;
  }

  /** One sentence for each job to which some of the rows came late. */
  List<String> warnings(List<Job> jobs) {
    return jobs.stream()
        .map(job -> warning(job, lateFor(job)))
        .filter(warning -> !warning.isEmpty())
        .distinct() // Groups of patterns share a name.
        .toList();
  }

  private static String warning(Job job, int late) {
    if (late == 0) {
      return "";
    }
    String count =
        late == 1 ? "1 row" : late + (late < ProblemList.KEPT ? "" : " or more") + " rows";
    return "%s came too late for the windows of '%s'. See sys.late_rows."
        .formatted(count, job.output().name());
  }

  private int lateFor(Job job) {
    long lag =
        rows.firstOffset()
            - Objects.requireNonNullElse(job.reached(), job.wiring.origin()).offset();
    if (job.figures().isStateless() || job.role().leader() != null || lag > MAX_LAG_ROWS) {
      return 0;
    }
    try {
      job.awaitOwnRun(
          LogPosition.before(rows.endOffset()), () -> cancelled.getAsBoolean() || isOverdue(lag));
    } catch (TufaException interrupted) {
      // The thread keeps its flag, and sys.late_rows will have the rows.
    }
    return job.figures().problems().late.lateBetween(rows.firstOffset(), rows.endOffset());
  }

  private boolean isOverdue(long lag) {
    boolean isBusy = lag > BUSY_LAG_ROWS || limits.totalBytes() > BUSY_STATE_BYTES;
    long ownRowsNanos = (rows.endOffset() - rows.firstOffset()) * NANOS_PER_ROW;
    return System.nanoTime() - startNanos > (isBusy ? BRIEF_NANOS : PATIENT_NANOS) + ownRowsNanos;
  }
}
