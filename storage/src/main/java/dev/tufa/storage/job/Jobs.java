package dev.tufa.storage.job;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.storage.log.Appended;
import dev.tufa.storage.log.Confluence;
import dev.tufa.storage.log.Logs;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.work.Workers;
import java.io.DataInput;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The jobs of one store. Thread-safe. */
public final class Jobs {
  /** From this many jobs on one log, they share the work on its batches. */
  private static final int CROWD = 8;

  final Storage storage;
  final Logs logs;
  final StateLimits limits = new StateLimits(MemoryBudget.RULES.bytes());

  private final Map<String, byte[]> storedSnapshots;
  private final Map<StreamLog, Job> byOutput = new ConcurrentHashMap<>();
  private final Map<StreamLog, Followers> bySource = new ConcurrentHashMap<>();

  /** The jobs on one log. However many they are, an append costs its writer one call. */
  private static final class Followers implements Runnable {
    final List<Job> jobs = new CopyOnWriteArrayList<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();

    @Override
    public void run() {
      if (jobs.size() <= 2) {
        jobs.forEach(Job::wake);
      } else if (scheduled.compareAndSet(false, true)) {
        Workers.forRules(
            () -> {
              scheduled.set(false);
              jobs.forEach(Job::wake);
            });
      }
    }
  }

  public Jobs(Storage storage, Logs logs) {
    this.storage = storage;
    this.logs = logs;
    storedSnapshots = new HashMap<>(storage.takeRecords(SnapshotWriter.RECORD));
  }

  /** Adds a job, which waits to be started. */
  public synchronized Job add(Wiring wiring) {
    byte[] stored = storedSnapshots.remove(Long.toString(wiring.owner()));
    return add(wiring, stored == null ? 0 : Records.parse(stored, DataInput::readLong));
  }

  /** Adds a job that will go on from the last snapshot of a suspended one. */
  public Job succeed(Job old) {
    return add(old.wiring, old.snapshots().latestNumber());
  }

  private synchronized Job add(Wiring wiring, long latestSnapshot) {
    Job job = new Job(this, wiring, latestSnapshot);
    wiring.output().setSource(wiring.source());
    byOutput.put(wiring.output(), job);
    Followers followers = bySource.get(wiring.source());
    if (followers == null) {
      followers = new Followers();
      bySource.put(wiring.source(), followers);
      wiring.source().addListener(followers);
    }
    followers.jobs.add(job);
    wiring.source().setCrowded(followers.jobs.size() >= CROWD);
    return job;
  }

  public synchronized void remove(Job job) {
    job.close(false);
    byOutput.remove(job.output(), job);
    Followers followers = Objects.requireNonNull(bySource.get(job.source()));
    followers.jobs.remove(job);
    job.source().setCrowded(followers.jobs.size() >= CROWD);
    if (followers.jobs.isEmpty()) {
      bySource.remove(job.source());
      job.source().removeListener(followers);
    }
  }

  /** Removes the snapshots of a job that is suspended. */
  public void removeSnapshots(Transaction transaction, long owner) {
    transaction.remove(SnapshotWriter.RECORD + owner);
    transaction.removeBlobs(Manifest.series(owner), Blob.Key.FIRST, Blob.Key.LAST);
  }

  /** The job that makes a derived log. */
  public @Nullable Job writerOf(StreamLog log) {
    return byOutput.get(log);
  }

  /** The jobs that read a log. */
  public List<Job> readersOf(StreamLog log) {
    Followers followers = bySource.get(log);
    return followers == null ? List.of() : List.copyOf(followers.jobs);
  }

  /** Waits for the jobs that lead to a log, sources first. Returns a warning if one has stopped. */
  public Optional<String> catchUp(StreamLog log, BooleanSupplier cancelled) {
    Deque<Job> chain = new ArrayDeque<>();
    for (Job job = byOutput.get(log); job != null; job = byOutput.get(job.source())) {
      chain.addFirst(job);
    }
    Optional<String> warning =
        Optional
            .empty(); // A timer that is due counts as input, and may set off one in the next job.
    for (int round = 0; round <= chain.size(); round++) {
      warning = catchUpInputs(log.root(), cancelled);
      chain.forEach(job -> job.await(job.source().end(), cancelled));
      boolean ticked = chain.stream().filter(job -> tickIfDue(job.source())).count() > 0;
      if (!ticked && round > 0) {
        break;
      }
    }
    for (Job job : chain) {
      TufaException failure = job.failure();
      if (failure != null) {
        return Optional.of(
            "'%s' has stopped, so its newest rows are missing. %s"
                .formatted(job.output().name(), failure.getMessage()));
      }
    }
    return warning;
  }

  private Optional<String> catchUpInputs(StreamLog log, BooleanSupplier cancelled) {
    Confluence confluence = log.confluence();
    if (confluence == null) {
      return Optional.empty();
    }
    List<String> warnings = new ArrayList<>();
    confluence.inputs().forEach(input -> catchUp(input, cancelled).ifPresent(warnings::add));
    try {
      confluence.catchUp(cancelled);
    } catch (TufaException e) {
      warnings.add("The newest rows of %s are missing. %s".formatted(log.name(), e.getMessage()));
    }
    if (cancelled.getAsBoolean()) {
      throw new TufaException(ErrorCode.CANCELLED, "The statement was cancelled.");
    }
    return warnings.stream().findFirst();
  }

  /** A tick that cannot be written, say to a full disk, stays due. */
  public static boolean tickIfDue(StreamLog log) {
    try {
      return log.tickIfDue();
    } catch (TufaException e) {
      return false;
    }
  }

  /** One sentence for each job on this log to which some of an append's rows came late. */
  public List<String> lateWarnings(StreamLog log, Appended rows, BooleanSupplier cancelled) {
    return new LateRows(limits, rows, cancelled).warnings(readersOf(log));
  }

  /** Keeps the jobs on a log from being planned again by its first row, which may be going. */
  public void ensureSnapshots(StreamLog log) {
    if (storage.isDurable()) {
      readersOf(log).forEach(Job::ensureSnapshot);
    }
  }

  /** Counts a table among the state of rules. See {@link StateLimits#share}. */
  public void share(long owner, long bytes) {
    limits.share(owner, bytes);
  }

  public long sharedBytes() {
    return limits.sharedBytes();
  }

  /** Lets each job take the snapshot that is due, in the background. */
  public void requestUpkeep() {
    byOutput.values().forEach(Job::requestUpkeep);
  }

  /** Takes the snapshots that are due, and waits for them. */
  public void upkeepNow() {
    byOutput.values().forEach(Job::upkeepNow);
  }

  public void close() {
    byOutput.values().forEach(job -> job.close(storage.isDurable()));
  }
}
