package dev.tufa.storage.job;

import static java.util.Objects.requireNonNull;

import dev.tufa.storage.log.LogPosition;
import dev.tufa.streaming.error.TufaException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a job does in its turns: it restores a {@link Run}, advances it within its limits, and takes
 * its snapshots. Only the holder of the job's {@link Turns} calls it; others read its figures.
 */
final class Runner {
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /**
   * As of the last step.
   *
   * @param isStateless false until that is known
   */
  record Figures(
      long rowCount,
      long keyCount,
      long memoryBytes,
      boolean isStateless,
      ProblemRecorder problems) {}

  final SnapshotWriter snapshots;

  private final Job job;
  private final Jobs jobs;
  private final StateLimits.Account account;
  private @Nullable Run run;
  private volatile Figures figures;
  private volatile boolean wantsUpkeep;

  Runner(Job job, Jobs jobs, long latestSnapshot) {
    this.job = job;
    this.jobs = jobs;
    snapshots =
        new SnapshotWriter(jobs.storage, jobs.logs, job.wiring, latestSnapshot, job.health::report);
    account = jobs.limits.open(this::requestUpkeep);
    figures = new Figures(0, 0, 0, false, new ProblemRecorder(job.source().layout(), null));
  }

  Figures figures() {
    return figures;
  }

  @Nullable Run run() {
    return run;
  }

  /** From any thread. */
  void requestUpkeep() {
    wantsUpkeep = true;
    job.wake();
  }

  boolean wantsUpkeep() {
    return wantsUpkeep;
  }

  void takeTurn() {
    JobState state = job.state();
    if (!state.isRunning()) {
      return;
    }
    try {
      Run current = run != null ? run : restore(requireNonNull(state.factory()));
      if (current != null) {
        advance(current);
      }
    } catch (RuntimeException | VirtualMachineError | LinkageError | AssertionError e) {
      // The step may have been left half done, so the state is of no further use.
      discardRun();
      job.stop(JobFailure.of(e));
    }
  }

  private @Nullable Run restore(PipelineFactory factory) {
    LogPosition end = job.source().end();
    wantsUpkeep = false;
    SnapshotReader.Start start =
        new SnapshotReader(jobs.storage, job.wiring, factory, this::fitInMemory)
            .start(snapshots.latestNumber(), job.health::report);
    if (start == null) {
      job.health.caughtUp();
      job.setReached(end);
      return null;
    }
    run = start.run();
    start.run().plan.pipeline().limitFrameRows(job.options().maxFrameRows());
    job.health.watch(start.run());
    snapshots.continueFrom(start.run(), start.snapshot());
    if (!jobs.storage.isDurable()) {
      snapshots.forgetHandedOver();
    }
    job.role().begin(start.run());
    return run;
  }

  private void advance(Run current) {
    long turnEnd = System.nanoTime() + TURN_NANOS;
    LogPosition end = job.source().end();
    boolean more = true;
    JobFailure limit = passedLimit(current);
    while (limit == null && more && System.nanoTime() - turnEnd < 0) {
      more = current.step();
      if (snapshots.isDueByRows(current, job.options())) {
        snapshot(current, false);
      }
      limit = passedLimit(current);
    }
    if (wantsUpkeep) {
      upkeep(current);
    }
    LogPosition reached = more ? current.position() : current.position().max(end);
    if (limit != null) {
      stopAtLimit(limit, reached);
    } else if (reached.isBefore(end)) {
      // Whoever waits for a tick waits for all the keys that were due at it.
      if (reached.offset() < end.offset() || !current.memory.hasOverdueKeys()) {
        job.setReached(reached);
      }
    } else if (!current.continueTick()) {
      current.requestTick();
      job.health.caughtUp();
      job.setReached(reached);
      job.role().caughtUp(current);
    }
  }

  private void stopAtLimit(JobFailure limit, LogPosition reached) {
    if (jobs.storage.isDurable()) {
      discardRun(); // It comes back from the snapshot, and meanwhile the others have its memory.
    } else {
      account.freeze();
    }
    job.stop(limit);
    job.setReached(reached);
  }

  private @Nullable JobFailure passedLimit(Run current) {
    try {
      fitInMemory(current);
      JobFailure passed = account.check(job.options(), figures.keyCount);
      if (passed == null) {
        jobs.logs.relieveMemory(job.output());
      }
      return passed;
    } catch (TufaException noRoom) {
      return JobFailure.passing(noRoom);
    }
  }

  private void fitInMemory(Run current) {
    account.note(current.memory);
    if (current.memory.shrinkTo(account.allowance())) {
      account.note(current.memory);
    }
    figures =
        new Figures(
            current.position().offset() - job.wiring.origin().offset(),
            current.memory.keyCount(),
            account.bytes(),
            current.states().isEmpty(),
            current.problems);
  }

  void discardRun() {
    if (run != null) {
      run.memory.close();
    }
    run = null;
    account.clear();
    Figures last = figures;
    figures = new Figures(last.rowCount, last.keyCount, 0, last.isStateless, last.problems);
  }

  private void upkeep(Run current) {
    wantsUpkeep = false;
    if (job.source().holds().isHeldBackBy(job.wiring.owner()) && snapshots.isRested()) {
      // Only a full snapshot makes the older ones, and the rows kept for them, unnecessary.
      snapshot(current, true);
    } else if (snapshots.isDueByTime(current)) {
      snapshot(current, false);
    }
  }

  /** So that a restart has nothing to replay. */
  void snapshotIfBehind() {
    if (run != null && snapshots.isBehind(run)) {
      snapshot(run, false);
    }
  }

  /** For a job that will go on from just here under another definition. Says whether it can. */
  boolean snapshotToHandOver() {
    if (run == null) {
      return jobs.storage.isDurable() || job.state().failure() == null;
    }
    run.vitals.saveTo(run.facts);
    return snapshots.takeToHandOver(run);
  }

  private void snapshot(Run current, boolean wantFull) {
    current.vitals.saveTo(current.facts);
    snapshots.take(current, wantFull);
  }
}
