package dev.tufa.storage.job;

import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is wrong with one job, and when it may try again. It is changed under the job's lock, and
 * read without.
 */
final class JobHealth {
  private static final Logger LOG = LoggerFactory.getLogger(Job.class);
  private static final long FIRST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(5);

  private final StreamLog output;
  private volatile @Nullable String lastError;
  private volatile @Nullable String recoveringFrom;
  private volatile @Nullable Signs signs;
  private volatile boolean hasCaughtUp;
  private volatile long retryAtNanos;
  private long waitNanos = FIRST_WAIT_NANOS;

  private record Signs(Vitals vitals, ProblemList failed) {}

  JobHealth(StreamLog output) {
    this.output = output;
  }

  /** Of a job that has not stopped. */
  JobStatus status() {
    String cause = degradation();
    return cause != null
        ? new JobStatus(JobStatus.State.DEGRADED, cause)
        : new JobStatus(JobStatus.State.RUNNING, lastError);
  }

  void report(String trouble) {
    if (!trouble.equals(lastError)) {
      LOG.warn("{}: {}", output.name(), trouble);
    }
    lastError = trouble;
  }

  void stop(JobFailure why) {
    report(why.reason().getMessage());
    // A try that runs out of memory again harms other work, and one that finds no disk does not.
    boolean isHarmless = why.reason().code() == ErrorCode.STORAGE;
    retryAtNanos = System.nanoTime() + (isHarmless ? 0 : waitNanos);
    waitNanos = isHarmless ? waitNanos : Math.min(2 * waitNanos, LONGEST_WAIT_NANOS);
  }

  boolean isDueForRetry(@Nullable JobFailure why) {
    return why != null
        && why.hasPassed() != null
        && System.nanoTime() - retryAtNanos >= 0
        && why.hasPassed().getAsBoolean();
  }

  /** Until it has caught up, a job that nobody has mended may well stop again. */
  void resume(boolean isMended) {
    recoveringFrom = isMended ? null : lastError;
    lastError = isMended ? null : lastError;
    hasCaughtUp = false;
  }

  void watch(Run run) {
    signs = new Signs(run.vitals, run.problems.failed);
  }

  void caughtUp() {
    hasCaughtUp = true;
    waitNanos = FIRST_WAIT_NANOS;
    if (recoveringFrom != null) {
      LOG.info("{} has resumed.", output.name());
      recoveringFrom = null;
      lastError = null;
    }
  }

  /** Since it started or resumed. */
  boolean hasCaughtUp() {
    return hasCaughtUp;
  }

  /** Why a job that runs cannot be relied on, or null. */
  private @Nullable String degradation() {
    String stoppedBy = recoveringFrom;
    Signs current = signs;
    if (stoppedBy != null) {
      return "It is catching up after a stop. " + stoppedBy;
    } else if (current != null && current.vitals.doMostFail()) {
      List<Problem> failed = current.failed.list();
      return "Most of its recent rows fail; see sys.rejected_rows. "
          + (failed.isEmpty() ? "" : failed.get(failed.size() - 1).cause());
    } else if (current != null && current.vitals.areMostLate()) {
      return "Most of its recent rows are late or wrongly dated, and join no window; see"
          + " sys.late_rows.";
    }
    return null;
  }

  List<Integer> emptyColumns() {
    Signs current = signs;
    return current == null ? List.of() : current.vitals.emptyColumns();
  }
}
