package dev.tufa.storage.log;

import com.sun.management.OperatingSystemMXBean;
import dev.tufa.storage.disk.DataFiles;
import dev.tufa.storage.log.CompactionPolicy.Urge;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the logs of a data folder into column files, one file at a time. In the background it gives
 * way to writers and to those who follow a log, but less so as its backlog grows. Thread-safe.
 */
public final class Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  private static final long LULL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long LAST_WORK_NANOS = TimeUnit.SECONDS.toNanos(15);

  /**
   * While others are busy and no core is spare, it rests this many turns for each that it works.
   */
  private static final int REST = 50;

  /** Past this backlog, the rests shorten in proportion. */
  private static final long PATIENT_ROWS = 16 << 20;

  /** Nor does it rest when a disk has less room than this. */
  private static final long AMPLE_BYTES = 1 << 30;

  final AtomicInteger appending = new AtomicInteger();

  private final Logs logs;
  private final ReentrantLock working = new ReentrantLock(true);

  /** Files whose commit failed. A restart may yet find it, until another commit has followed. */
  private final List<LogFile> doubtful = new ArrayList<>();

  private volatile long othersWorkedNanos = System.nanoTime() - LULL_NANOS;
  private volatile boolean isStopping;
  private long turnEndsNanos = System.nanoTime();

  record Failure(long nanos, String cause) {}

  Compactor(Logs logs) {
    this.logs = logs;
  }

  void noteLiveWork() {
    othersWorkedNanos = System.nanoTime();
  }

  private boolean areOthersBusy() {
    return appending.get() > 0 || System.nanoTime() - othersWorkedNanos < LULL_NANOS;
  }

  /** Whether the space that the database has free is about to be used, or to grow. */
  public boolean isBusy() {
    return (areOthersBusy() || working.isLocked()) && hasAmpleSpace();
  }

  /** Takes the logs in turn until none has anything due. A log that fails is tried again later. */
  public void compactDue() {
    while (!isStopping && inEachLog(Urge.DUE)) {}
  }

  /** By the name of each log whose last try failed, the cause. */
  public Map<String, String> failures() {
    Map<String, String> causes = new TreeMap<>();
    for (StreamLog log : logs.all()) {
      Failure failure = log.compactionFailure;
      if (failure != null) {
        causes.put(log.name(), failure.cause);
      }
    }
    return causes;
  }

  /** Ends the background work with the file that it is at. */
  public void stop() {
    isStopping = true;
  }

  /** Before the store closes, so that a short-lived process leaves its rows compacted too. */
  public void finish() {
    long started = System.nanoTime();
    while (System.nanoTime() - started < LAST_WORK_NANOS && inEachLog(Urge.WORTHWHILE)) {}
  }

  /** Compacts at least the rows that the log has now. */
  void compactAll(StreamLog log) {
    LogPosition end = log.end();
    while (compactOnce(log, log.files.end().isBefore(end) ? Urge.ALL : Urge.DUE)
        && (log.files.end().isBefore(end) || log.end().equals(end))) {}
  }

  private boolean inEachLog(Urge urge) {
    boolean worked = false;
    for (StreamLog log : logs.all()) {
      Failure failed = log.compactionFailure;
      if ((urge == Urge.DUE && isStopping)
          || (failed != null && System.nanoTime() - failed.nanos < RETRY_NANOS)) {
        continue;
      }
      try {
        worked |= compactOnce(log, urge);
      } catch (RuntimeException | OutOfMemoryError e) {
        if (failed == null) {
          LOG.warn("The rows of '{}' stay uncompacted for now: {}", log.name(), e.toString());
        }
      }
    }
    return worked;
  }

  /** Says whether there was anything to do. */
  private boolean compactOnce(StreamLog log, Urge urge) {
    if (logs.folder == null) {
      return false;
    }
    working.lock();
    LogPosition start = log.start();
    try {
      Compaction compaction = log.policy.next(urge);
      if (compaction != null) {
        run(compaction, logs.folder, urge == Urge.DUE);
      }
      log.compactionFailure = null;
      return compaction != null;
    } catch (RuntimeException | OutOfMemoryError e) {
      ErrorCode code = e instanceof TufaException known ? known.code() : null;
      if (code == ErrorCode.OFFSET_GONE || code == ErrorCode.UNKNOWN_OBJECT) {
        return start.isBefore(log.start()); // Retention or a DROP came first.
      }
      log.compactionFailure =
          new Failure(
              System.nanoTime(), code == null ? e.toString() : String.valueOf(e.getMessage()));
      throw e;
    } finally {
      try {
        removeDoubtful();
      } finally {
        working.unlock();
      }
    }
  }

  private void removeDoubtful() {
    try {
      if (!doubtful.isEmpty()) {
        logs.storage.commit(
            transaction -> {
              transaction.freesSpace();
              doubtful.forEach(file -> file.remove(transaction));
            });
        doubtful.clear();
      }
    } catch (TufaException e) {
      LOG.debug("Could not remove a column file that came to nothing", e);
    }
  }

  private void run(Compaction compaction, DataFiles folder, boolean givesWay) {
    Runnable pause = givesWay ? () -> giveWay(compaction.log()) : () -> {};
    LogFile made;
    try {
      made = compaction.write(folder, pause);
    } catch (TufaException e) {
      // On a full disk, retention needs room for the part of a file that stays.
      if (e.code() != ErrorCode.STORAGE
          || !compaction.onlyCuts()
          || !logs.storage.releaseReserve()) {
        throw e;
      }
      made = compaction.write(folder, pause);
    }
    LogFile file = made;
    doubtful.add(file);
    logs.storage.commit(transaction -> compaction.switchTo(file, transaction));
    doubtful.remove(file);
  }

  private void giveWay(StreamLog log) {
    long now = System.nanoTime();
    if (now - turnEndsNanos < 0
        || !areOthersBusy()
        || log.policy.isPressing()
        || !hasAmpleSpace()) {
      return;
    }
    long backlog = logs.all().stream().mapToLong(each -> each.policy.backlog()).sum();
    double share = (double) PATIENT_ROWS / Math.max(PATIENT_ROWS, backlog);
    long until = now + (long) (TURN_NANOS * REST * share);
    // The load is that since the last reading, so the first one includes this thread's own work.
    hasSpareCore();
    while (areOthersBusy()
        && !isStopping
        && !working.hasQueuedThreads()
        && until - System.nanoTime() > 0) {
      LockSupport.parkNanos(Math.min(TURN_NANOS, until - System.nanoTime()));
      if (hasSpareCore()) {
        break;
      }
    }
    turnEndsNanos = System.nanoTime() + TURN_NANOS;
  }

  /** Whether the machine would still have half a core idle, or a single one is mostly idle. */
  private static boolean hasSpareCore() {
    double load =
        ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getCpuLoad();
    return load >= 0 && load < Math.max(0.25, 1 - 1.5 / Runtime.getRuntime().availableProcessors());
  }

  private boolean hasAmpleSpace() {
    Path folder = logs.storage.folder();
    return folder == null || folder.toFile().getUsableSpace() > AMPLE_BYTES;
  }
}
