package dev.tufa.streaming.job;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.log.Appended;
import dev.tufa.streaming.log.Position;
import dev.tufa.streaming.log.StreamLog;
import dev.tufa.streaming.operator.WarmUp;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline from a source log into its own output log. It works in short turns, taken by a
 * shared pool when input arrives or by a thread that needs it to be up to date. Thread-safe.
 */
public final class Job {
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  final Wiring wiring;

  volatile Role role = Role.NONE;

  /** How far the source has been looked at; null before the first look. */
  volatile @Nullable Position reached;

  private final Jobs jobs;
  private final SnapshotWriter snapshots;
  private final JobHealth health;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final AtomicBoolean scheduled = new AtomicBoolean();

  private volatile @Nullable PipelineFactory factory;
  private volatile JobOptions options = JobOptions.DEFAULT;
  private volatile Supplier<@Nullable JobStatus> concern = () -> null;
  private volatile boolean suspended;
  private volatile boolean upkeepWanted;
  private volatile ProblemRecorder problems;
  private volatile boolean stateless;

  private @Nullable Run run;
  private long rowCount;
  private long keyCount;
  private volatile long memoryBytes;

  Job(Jobs jobs, Wiring wiring, long latestSnapshot) {
    this.jobs = jobs;
    this.wiring = wiring;
    health = new JobHealth(wiring.output());
    snapshots = new SnapshotWriter(jobs.storage, jobs.logs, wiring, latestSnapshot, health::report);
    problems = new ProblemRecorder(wiring.source());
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
    this.factory = factory;
    wake();
  }

  /** Changes the options, and lets a job that has stopped try again from where it was. */
  public void configure(JobOptions options) {
    locked(
        () -> {
          setOptions(options);
          if (run != null) {
            run.plan.pipeline().limitFrameRows(options.maxFrameRows());
          }
          resume(true);
        });
  }

  private void resume(boolean isMended) {
    if (hasStopped()) {
      health.resume(isMended);
      reached = null;
      role.resume();
    }
  }

  private boolean hasStopped() {
    return health.failure() != null;
  }

  private void setOptions(JobOptions options) {
    this.options = options;
    output().setRetention(options.retention());
  }

  public JobOptions options() {
    return options;
  }

  /** Of the key whose models have the most rows to go; null if all are warm. Visits every key. */
  public @Nullable WarmUp warmUp() {
    AtomicReference<@Nullable WarmUp> found = new AtomicReference<>();
    locked(() -> found.set(run == null ? null : run.warmUp()));
    return found.get();
  }

  /** Durably records a command for {@link JobPlan#commands}, after all the input so far. */
  public void command(String command) {
    output().command(command);
  }

  public JobStats stats() {
    return worker().statsWith(status()).withOutputCount(output().endOffset());
  }

  /** It takes no lock, and does not wait for the job. */
  public JobStatus status() {
    JobHealth own = worker().health;
    JobFailure failure = own.failure();
    if (failure != null) {
      return new JobStatus(JobStatus.State.STOPPED, failure.reason().getMessage());
    }
    JobStatus found = concern.get();
    if (found != null) {
      return found;
    }
    String cause = own.degradation();
    return cause != null
        ? new JobStatus(JobStatus.State.DEGRADED, cause)
        : new JobStatus(JobStatus.State.RUNNING, own.lastError());
  }

  /** False from its start until it has caught up or stopped: {@link #status} may be too good. */
  public boolean isStatusKnown() {
    return worker().health.isKnown();
  }

  /** Adds to {@link #status} what only the job's owner can see. It gives null while all is well. */
  public void setConcern(Supplier<@Nullable JobStatus> concern) {
    this.concern = concern;
  }

  /** The columns of the source that have been NULL in every row so far. */
  public List<Integer> emptyColumns() {
    return worker().health.emptyColumns();
  }

  private JobStats statsWith(JobStatus status) {
    lock.lock();
    try {
      Manifest snapshot = snapshots.latest();
      return new JobStats(
          status,
          keyCount,
          rowCount,
          problems.late.count(),
          problems.failed.count(),
          output().endOffset(),
          snapshot == null ? null : snapshot.position().offset(),
          memoryBytes);
    } finally {
      unlock();
    }
  }

  /** Reads the running plan between two steps. Empty while there is none. */
  public <T> Optional<T> inspect(Function<JobPlan, T> reader) {
    lock.lock();
    try {
      return Optional.ofNullable(run).map(current -> reader.apply(current.plan));
    } finally {
      unlock();
    }
  }

  /** The newest late and stray rows, and then the newest rows that failed. */
  public List<Problem> problems() {
    Job other = role.problemSource();
    List<Problem> own = problems.list();
    return other == null
        ? own
        : Stream.concat(other.problems().stream(), own.stream()).distinct().toList();
  }

  /** Why the job has stopped, or null. */
  public @Nullable TufaException failure() {
    JobFailure failure = worker().health.failure();
    return failure == null ? null : failure.reason();
  }

  /** How many of an append's rows were late, up to {@link ProblemList#KEPT}. */
  int lateAmong(Appended rows, long maxLagRows, BooleanSupplier cancelled) {
    Position seen = Objects.requireNonNullElse(reached, wiring.origin());
    if (stateless || role.leader() != null || rows.firstOffset() - seen.offset() > maxLagRows) {
      return 0;
    }
    driveTo(Position.before(rows.endOffset()), cancelled);
    return problems.late.lateBetween(rows.firstOffset(), rows.endOffset());
  }

  private boolean isRunnable() {
    return factory != null && !hasStopped() && !suspended;
  }

  private boolean isBefore(Position target) {
    Position seen = reached;
    return isRunnable() && (seen == null || seen.isBefore(target));
  }

  void wake() {
    boolean hasWork = isBefore(source().end()) || (upkeepWanted && isRunnable());
    if (hasWork && !scheduled.get() && scheduled.compareAndSet(false, true)) {
      jobs.execute(this::takePoolTurn);
    }
  }

  private void takePoolTurn() {
    scheduled.set(false);
    // Whoever holds or awaits the lock wakes the job again when done.
    if (!lock.hasQueuedThreads() && lock.tryLock()) {
      try {
        takeTurn();
      } finally {
        unlock();
      }
    }
  }

  /** Works on the calling thread until the job has come this far, or has stopped. */
  void driveTo(Position target, BooleanSupplier cancelled) {
    for (Job driven = null; driven != worker(); ) {
      driven = worker();
      driven.driveOwnRun(target, cancelled);
    }
  }

  private Job worker() {
    return Objects.requireNonNullElse(role.leader(), this);
  }

  private void driveOwnRun(Position target, BooleanSupplier cancelled) {
    try {
      while (isBefore(target)) {
        if (cancelled.getAsBoolean()) {
          throw new TufaException(ErrorCode.CANCELLED, "The statement was cancelled.");
        }
        if (lock.tryLock(TURN_NANOS, TimeUnit.NANOSECONDS)) {
          try {
            takeTurn();
          } finally {
            lock.unlock();
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TufaException(ErrorCode.CANCELLED, "The statement was interrupted.", e);
    } finally {
      wake();
    }
  }

  void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  private void unlock() {
    lock.unlock();
    wake();
  }

  private void takeTurn() {
    if (!isRunnable()) {
      return;
    }
    try {
      Run current = run != null ? run : restore();
      if (current != null) {
        advance(current);
      }
    } catch (RuntimeException
        | OutOfMemoryError
        | StackOverflowError
        | LinkageError
        | AssertionError e) {
      // The step may have been left half done, so the state is of no further use.
      discardRun();
      health.stop(JobFailure.of(e));
    }
  }

  private @Nullable Run restore() {
    Position end = source().end();
    upkeepWanted = false;
    SnapshotReader.Start start =
        new SnapshotReader(jobs.storage, wiring, Objects.requireNonNull(factory))
            .start(snapshots.latestNumber(), health::report);
    if (start == null) {
      reached = end;
      health.caughtUp();
      return null;
    }
    run = start.run();
    run.plan.pipeline().limitFrameRows(options.maxFrameRows());
    problems = start.run().problems;
    health.watch(start.run());
    stateless = start.run().states().isEmpty();
    snapshots.continueFrom(start.run(), start.snapshot());
    role.begin(start.run());
    return run;
  }

  private void advance(Run current) {
    long turnEnd = System.nanoTime() + TURN_NANOS;
    Position end = source().end();
    boolean more = true;
    while (isWithinLimits(current) && more && System.nanoTime() - turnEnd < 0) {
      more = current.step();
      if (snapshots.isDueByRows(current, options)) {
        snapshot(current, false);
      }
    }
    if (upkeepWanted) {
      upkeep(current);
    }
    if (!more || !current.position().isBefore(end)) {
      current.requestTick();
    }
    reached = more ? current.position() : current.position().max(end);
    if (hasStopped() && jobs.storage.isDurable()) {
      discardRun(); // It comes back from the snapshot, and meanwhile the others have its memory.
    } else if (!hasStopped() && !current.position().isBefore(end)) {
      health.caughtUp();
      role.caughtUp(current);
    }
  }

  /** Under the lock: whether the job has restored itself, or failed to. */
  boolean hasBegun() {
    return run != null || hasStopped();
  }

  /** Under the lock: takes a turn if behind, and says whether the job is then just there. */
  boolean turnReaches(Position position) {
    if (isBefore(position)) {
      takeTurn();
    }
    return isRunnable() && run != null && run.position().equals(position);
  }

  /** Under the lock: stops running, because another job has taken over the state. */
  void retire() {
    factory = null;
    reached = null;
    discardRun();
  }

  /** For a job that does not run: lets go of its snapshots and of the rows kept for them. */
  void forgetSnapshots() {
    snapshots.forget();
  }

  /** For a job that does not run: keeps the source's rows from here on, unless older ones are. */
  void holdSource(Position position) {
    snapshots.holdUnlessHeld(position.max(source().start()));
  }

  /** Notes that the job which did this one's work got only so far with it. */
  void stopAt(Position position, TufaException reason) {
    reached = position;
    health.stop(JobFailure.lasting(reason));
  }

  private boolean isWithinLimits(Run current) {
    rowCount = current.position().offset() - wiring.origin().offset();
    keyCount = current.keyCount();
    setMemoryBytes(current.memoryBytes());
    JobFailure passed = jobs.limits.check(options, keyCount, memoryBytes, () -> memoryBytes);
    try {
      if (passed == null) {
        jobs.logs.relieveMemory(output());
        return true;
      }
      health.stop(passed);
    } catch (TufaException noRoom) {
      health.stop(JobFailure.passing(noRoom));
    }
    return false;
  }

  private void setMemoryBytes(long bytes) {
    jobs.limits.account(memoryBytes, bytes);
    memoryBytes = bytes;
  }

  private void discardRun() {
    run = null;
    setMemoryBytes(0);
  }

  private void upkeep(Run current) {
    upkeepWanted = false;
    if (source().isHeldBackBy(wiring.owner()) && snapshots.isRested()) {
      // Only a full snapshot makes the older ones, and the rows kept for them, unnecessary.
      snapshot(current, true);
    } else if (snapshots.isDueByTime(current)) {
      snapshot(current, false);
    }
  }

  private void snapshot(Run current, boolean wantFull) {
    current.vitals.saveTo(current.facts);
    snapshots.take(current, wantFull);
  }

  /** Has the job see to its snapshots, and try again if what stopped it may have passed. */
  void requestUpkeep() {
    if (health.isDueForRetry()) {
      locked(() -> resume(false));
    }
    upkeepWanted = true;
    wake();
  }

  void upkeepNow() {
    locked(
        () -> {
          requestUpkeep();
          takeTurn();
          snapshots.settle();
        });
  }

  /** Ends the job's work, and returns the point in the source that its output reflects. */
  public Position suspend() {
    suspended = true;
    lock.lock();
    try {
      role.leave();
      snapshots.settle();
      return output().cause().max(Objects.requireNonNullElse(reached, Position.FIRST));
    } finally {
      lock.unlock();
    }
  }

  /** Takes back {@link #suspend}. */
  public void proceed() {
    suspended = false;
    role.resume();
    wake();
  }

  /** Ends the job for good; with a last snapshot, so that a restart has nothing to replay. */
  void close(boolean withSnapshot) {
    suspended = true;
    locked(
        () -> {
          if (!withSnapshot) {
            role.leave();
          }
          if (withSnapshot && run != null && snapshots.isBehind(run)) {
            snapshot(run, false);
          }
          discardRun();
        });
  }
}
