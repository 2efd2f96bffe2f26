package dev.tufa.storage.job;

import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.WarmUp;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline from a source log into its own output log. This class keeps its {@link JobState}
 * and answers for it; the work is the {@link Runner}'s, in short {@link Turns}. Thread-safe.
 */
public final class Job {
  final Wiring wiring;
  final JobHealth health;

  private final AtomicReference<JobState> state = new AtomicReference<>(JobState.NEW);
  private final Runner runner;
  private final Turns turns;
  private volatile Role role = Role.NONE;
  private volatile JobOptions options = JobOptions.DEFAULT;
  private volatile Supplier<@Nullable JobStatus> concern = () -> null;

  /** How far the source has been looked at; null before the first look. */
  private volatile @Nullable LogPosition reached;

  Job(Jobs jobs, Wiring wiring, long latestSnapshot) {
    this.wiring = wiring;
    health = new JobHealth(wiring.output());
    runner = new Runner(this, jobs, latestSnapshot);
    turns = new Turns(this::hasWork, runner::takeTurn);
  }

  public StreamLog source() {
    return wiring.source();
  }

  public StreamLog output() {
    return wiring.output();
  }

  /** Restores the job from its snapshot, if any, and runs it in the background. */
  public void start(PipelineFactory factory, JobOptions options) {
    setOptions(options);
    state.updateAndGet(now -> now.started(factory));
    wake();
  }

  /** Changes the options, and lets a job that has stopped try again from where it was. */
  public void configure(JobOptions options) {
    locked(
        () -> {
          setOptions(options);
          Run run = runner.run();
          if (run != null) {
            run.plan.pipeline().limitFrameRows(options.maxFrameRows());
          }
          resume(true);
        });
  }

  private void setOptions(JobOptions options) {
    this.options = options;
    output().setRetention(options.retention());
  }

  public JobOptions options() {
    return options;
  }

  private void resume(boolean isMended) {
    if (state().failure() != null) {
      health.resume(isMended);
      reached = null;
      state.updateAndGet(JobState::resumed);
      role.resume();
    }
  }

  void stop(JobFailure why) {
    health.stop(why);
    state.updateAndGet(now -> now.stopped(why));
  }

  /** Ends the job's work, and returns the point in the source that its output reflects. */
  public LogPosition suspend() {
    state.updateAndGet(JobState::suspended);
    return turns.between(
        () -> {
          role.leave();
          runner.snapshots.settle();
          return output().cause().max(Objects.requireNonNullElse(reached, LogPosition.FIRST));
        });
  }

  /** Saves the state of a suspended job for {@link Jobs#succeed}, and says whether it could. */
  public boolean saveState() {
    return turns.between(runner::snapshotToHandOver);
  }

  /** Before its start: whether it has ever saved its state. */
  public boolean hasSnapshot() {
    return runner.snapshots.latestNumber() > 0;
  }

  /** Takes back {@link #suspend}. */
  public void proceed() {
    state.updateAndGet(JobState::proceeded);
    role.resume();
    wake();
  }

  /** Ends the job for good; with a last snapshot, so that a restart has nothing to replay. */
  void close(boolean withSnapshot) {
    state.updateAndGet(JobState::closed);
    locked(
        () -> {
          try {
            if (withSnapshot) {
              runner.snapshotIfBehind();
            } else {
              role.leave();
            }
          } finally {
            runner.discardRun();
          }
        });
  }

  /** Durably records a command for {@link JobPlan#commands}, after all the input so far. */
  public void command(String command) {
    output().command(command);
  }

  /** Reads the running plan between two steps. Empty while there is none. */
  public <T> Optional<T> inspect(Function<JobPlan, T> reader) {
    return turns.between(() -> Optional.ofNullable(runner.run()).map(r -> reader.apply(r.plan)));
  }

  /** Of the key whose models have the most rows to go; null if all are warm. */
  public @Nullable WarmUp warmUp() {
    return turns.between(() -> Optional.ofNullable(runner.run()).map(Run::warmUp)).orElse(null);
  }

  /** It does not wait for the job. */
  public JobStats stats() {
    Runner worker = worker().runner;
    JobStatus status = status();
    Runner.Figures figures = worker.figures();
    Manifest snapshot = worker.snapshots.latest();
    return new JobStats(
        status,
        figures.keyCount(),
        figures.rowCount(),
        figures.problems().late.count(),
        figures.problems().failed.count(),
        output().endOffset(),
        snapshot == null ? null : snapshot.position().offset(),
        figures.memoryBytes());
  }

  /** It takes no lock, and does not wait for the job. */
  public JobStatus status() {
    TufaException failure = failure();
    if (failure != null) {
      return new JobStatus(JobStatus.State.STOPPED, failure.getMessage());
    }
    JobStatus found = concern.get();
    return found != null ? found : worker().health.status();
  }

  /** False from its start until it has caught up or stopped: {@link #status} may be too good. */
  public boolean isStatusKnown() {
    return worker().health.hasCaughtUp() || failure() != null;
  }

  /** Adds to {@link #status} what only the job's owner can see. It gives null while all is well. */
  public void setConcern(Supplier<@Nullable JobStatus> concern) {
    this.concern = concern;
  }

  /** The columns of the source that have been NULL in every row so far. */
  public List<Integer> emptyColumns() {
    return worker().health.emptyColumns();
  }

  /** The newest late and stray rows, and then the newest rows that failed. */
  public List<Problem> problems() {
    Job other = role.problemSource();
    List<Problem> own = figures().problems().list();
    return other == null
        ? own
        : Stream.concat(other.problems().stream(), own.stream()).distinct().toList();
  }

  /** Why the job has stopped, or null. */
  public @Nullable TufaException failure() {
    JobFailure failure = worker().state().failure();
    return failure == null ? null : failure.reason();
  }

  JobState state() {
    return Objects.requireNonNull(state.get());
  }

  Runner.Figures figures() {
    return runner.figures();
  }

  Role role() {
    return role;
  }

  void setRole(Role role) {
    this.role = role;
  }

  @Nullable LogPosition reached() {
    return reached;
  }

  void setReached(@Nullable LogPosition position) {
    reached = position;
  }

  private Job worker() {
    return Objects.requireNonNullElse(role.leader(), this);
  }

  private boolean isBefore(LogPosition target) {
    LogPosition seen = reached;
    return state().isRunning() && (seen == null || seen.isBefore(target));
  }

  private boolean hasWork() {
    return isBefore(source().end()) || (runner.wantsUpkeep() && state().isRunning());
  }

  void wake() {
    turns.wake();
  }

  /** Waits until the job has come this far or has stopped. False if the caller gave up first. */
  boolean awaitOwnRun(LogPosition target, BooleanSupplier givesUp) {
    return turns.await(() -> !isBefore(target), givesUp);
  }

  /** The same for whichever job does this one's work. */
  void await(LogPosition target, BooleanSupplier cancelled) {
    for (Job awaited = null; awaited != worker(); ) {
      awaited = worker();
      if (!awaited.awaitOwnRun(target, cancelled)) {
        throw new TufaException(ErrorCode.CANCELLED, "The statement was cancelled.");
      }
    }
  }

  /** Acts between two turns. */
  void locked(Runnable action) {
    turns.between(
        () -> {
          action.run();
          return this;
        });
  }

  /** Has the job see to its snapshots, and try again if what stopped it may have passed. */
  void requestUpkeep() {
    if (health.isDueForRetry(state().failure())) {
      locked(() -> resume(false));
    }
    runner.requestUpkeep();
  }

  /** Takes a snapshot unless it has one. */
  void ensureSnapshot() {
    locked(
        () -> {
          if (runner.snapshots.latestNumber() == 0) {
            runner.snapshotIfBehind();
            runner.snapshots.settle();
          }
        });
  }

  /** However long the last snapshot took. */
  void upkeepNow() {
    locked(runner.snapshots::endRest);
    requestUpkeep();
    turns.await(() -> !runner.wantsUpkeep() || !state().isRunning(), () -> false);
    locked(runner.snapshots::settle);
  }

  /** Between turns: whether the job has restored itself, or failed to. */
  boolean hasBegun() {
    return runner.run() != null || state().failure() != null;
  }

  /** Between turns: takes one if behind, and says whether the job is then just there. */
  boolean turnReaches(LogPosition position) {
    if (isBefore(position)) {
      runner.takeTurn();
    }
    Run run = runner.run();
    return state().isRunning() && run != null && run.position().equals(position);
  }

  /** In its turn: stops running, because another job has taken over the state. */
  void retire() {
    state.updateAndGet(JobState::retired);
    reached = null;
    runner.discardRun();
  }

  /** Only for a job that does not run. */
  SnapshotWriter snapshots() {
    return runner.snapshots;
  }
}
