package dev.tufa.storage.store;

import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.Jobs;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.log.Appended;
import dev.tufa.storage.log.Confluence;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.log.Logs;
import dev.tufa.storage.log.OffsetSet;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.work.Daemons;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Everything that an engine keeps: the catalog, the logs, and the jobs that derive one log from
 * another. Thread-safe. It does not check that names are unique.
 */
public final class Store implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Store.class);
  private static final long TICK_POLL_MILLIS = 50;
  private static final long BEAT_MILLIS = 200;
  private static final long UPKEEP_MILLIS = 1000;
  private static final long COMPACTION_MILLIS = 250;

  /** The database is shrunk in a lull, or after this many rounds of upkeep without one. */
  private static final int ROUNDS_TO_RECLAIM = 30;

  /** After a crash, up to this much of a quiet time before it counts as downtime. */
  private static final long ALIVE_MILLIS = 10_000;

  private final Storage storage;
  private final Logs logs;
  private final Jobs jobs;
  private final Rejections rejections;
  private final StoredCatalog catalog;
  private final ScheduledExecutorService timer;
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean isBackup;
  private volatile String lastTrouble = "";
  private int roundsUnreclaimed;

  private Store(Storage storage, InstantSource clock) {
    this.storage = storage;
    logs = new Logs(storage, clock);
    jobs = new Jobs(storage, logs);
    rejections = new Rejections(storage);
    catalog = new StoredCatalog(storage, logs, jobs, rejections);
    isBackup = !storage.takeRecords(Backups.MARK).isEmpty();
    storage.reserveSpace(logs.fileBytes());
    logs.noteRestart();
    quietly(logs::beat);
    catalog.startConfluences();
    timer = Executors.newScheduledThreadPool(4, Daemons.named("tufa-timer"));
    repeat(BEAT_MILLIS, logs::beat);
    repeat(TICK_POLL_MILLIS, () -> logs.all().forEach(Jobs::tickIfDue));
    repeat(UPKEEP_MILLIS, this::upkeep);
    repeat(COMPACTION_MILLIS, logs.compactor()::compactDue);
  }

  public static Store inMemory(InstantSource clock) {
    return new Store(Storage.inMemory(), clock);
  }

  /** Opens a data folder, or makes one. Its jobs wait to be started. */
  public static Store open(Path folder, InstantSource clock) {
    Storage storage = Storage.open(folder);
    try {
      return new Store(storage, clock);
    } catch (RuntimeException e) {
      storage.close();
      throw e;
    }
  }

  public boolean isDurable() {
    return storage.isDurable();
  }

  /** Whether the folder was made by {@link Backups#copy}, and has not been adopted since. */
  public boolean isBackup() {
    return isBackup;
  }

  public void adoptBackup() {
    storage.commit(transaction -> transaction.remove(Backups.MARK));
    isBackup = false;
  }

  /** Says that no stream can get rows until the result is closed, as while a server starts. */
  public Interruption interrupt() {
    return logs.interruptAll();
  }

  /** In order of creation. A replaced entry keeps its place, so it may use a later one. */
  public List<CatalogEntry> entries() {
    return catalog.entries();
  }

  /**
   * Creates or replaces an entry, with a log if there is a spec for one.
   *
   * <p>A replaced stream starts empty. A replaced derived entry first judges all the input so far;
   * its successor continues its offsets. If the columns are the same, it warms up on that input
   * silently and continues in the same log. If not, a new log gets its rows for all the input.
   */
  public CatalogEntry put(
      @Nullable CatalogEntry replaced, Definition definition, @Nullable LogSpec log) {
    return catalog.put(replaced, definition, log);
  }

  /** Changes an entry's text and properties, and leaves its log, job and position as they are. */
  public CatalogEntry update(CatalogEntry entry, Definition definition) {
    return catalog.update(entry, definition);
  }

  /** Changes several entries in one commit, and returns them. Their jobs wait to be started. */
  public List<CatalogEntry> revise(List<Revision> revisions) {
    return catalog.revise(revisions);
  }

  /** An entry with the text and the properties that it has now. */
  public CatalogEntry latest(CatalogEntry entry) {
    return catalog.get(entry).entry();
  }

  /** Adds to the properties that an entry has now. */
  public void addProperties(CatalogEntry entry, Map<String, String> properties) {
    catalog.addProperties(entry, properties);
  }

  /** Refused while a job reads the entry's log. */
  public void drop(CatalogEntry entry) {
    catalog.drop(entry);
  }

  public StreamLog log(CatalogEntry entry) {
    return Objects.requireNonNull(catalog.get(entry).log(), "The entry has no log");
  }

  public Job job(CatalogEntry entry) {
    return findJob(catalog.get(entry).entry()).orElseThrow();
  }

  public Optional<Job> findJob(CatalogEntry entry) {
    return Optional.ofNullable(catalog.job(entry));
  }

  /** Null for a plain log. */
  public @Nullable Job writerOf(StreamLog log) {
    return jobs.writerOf(log);
  }

  /**
   * Makes a derived log reflect every write that has returned, and every timer that is due. If a
   * job on the way has stopped, it returns a warning for the user.
   */
  public Optional<String> catchUp(StreamLog log, BooleanSupplier cancelled) {
    return jobs.catchUp(log, cancelled);
  }

  /** Waits for the jobs on a log to see an append, and tells which of them found rows late. */
  public List<String> lateWarnings(StreamLog log, Appended rows) {
    return jobs.lateWarnings(log, rows, () -> false);
  }

  /** See {@link StreamLog#delete}. The jobs that read the log now still meet these rows. */
  public void delete(StreamLog log, OffsetSet offsets) {
    logs.confluences().stream()
        .filter(each -> each.inputs().contains(log))
        .forEach(Confluence::closeToNewJobs);
    jobs.ensureSnapshots(log);
    log.delete(offsets);
  }

  /** Counts what an entry holds on the heap for all rules, such as a table, in their budget. */
  public void holdForRules(CatalogEntry entry, long bytes) {
    jobs.share(entry.id(), bytes);
  }

  /** The sum of that. */
  public long heldForRules() {
    return jobs.sharedBytes();
  }

  /** Lists a message that a source could not turn into a row. */
  public void reject(CatalogEntry source, String text, String cause) {
    rejections.add(
        source.id(), new Problem(Problem.Kind.REJECTED, null, null, logs.now(), text, cause));
  }

  public long rejectedCount(CatalogEntry source) {
    return rejections.of(source.id()).count();
  }

  /** The newest late, stray and failed rows of an entry's job, or a source's rejected messages. */
  public List<Problem> problems(CatalogEntry entry) {
    return findJob(entry).map(Job::problems).orElseGet(() -> rejections.of(entry.id()).list());
  }

  /** By name, why a log's rows could not be moved into column files at the last try. */
  public Map<String, String> compactionFailures() {
    return logs.compactor().failures();
  }

  /** Runs a short task about once a second, until the store closes. */
  public void watch(Runnable task) {
    watchers.add(task);
    repeat(UPKEEP_MILLIS, task);
  }

  /** Does now, and to the end, what is otherwise done in the background: for a hand-set clock. */
  public void maintain() {
    logs.confluences().forEach(Confluence::upkeep);
    logs.all().forEach(Jobs::tickIfDue);
    logs.all().forEach(log -> jobs.catchUp(log, () -> false));
    // Rows are kept for the snapshot before the last, so it takes two to let them go.
    for (int round = 0; round < 2; round++) {
      logs.all().forEach(logs::trim);
      jobs.upkeepNow();
    }
    logs.all().forEach(logs::trim);
    watchers.forEach(Runnable::run);
    flush();
    for (StreamLog log : logs.all()) {
      quietly(log::compact);
      if (!log.retention().equals(Retention.FOREVER)) {
        // A size is known only once rows are compacted, and a file shrinks only when it is cut.
        logs.trim(log);
        quietly(log::compact);
      }
    }
  }

  /** For a hand-set clock: runs the jobs and the timers that are due, and says when the next is. */
  public long runTimers() {
    logs.all().forEach(log -> jobs.catchUp(log, () -> false));
    return logs.all().stream().mapToLong(StreamLog::nextTick).min().orElse(Long.MAX_VALUE);
  }

  private void upkeep() {
    logs.confluences().forEach(Confluence::upkeep);
    logs.all().forEach(log -> quietly(() -> logs.trim(log)));
    jobs.requestUpkeep();
    if (!logs.compactor().isBusy() || ++roundsUnreclaimed >= ROUNDS_TO_RECLAIM) {
      roundsUnreclaimed = 0;
      storage.reclaimSpace();
    }
    storage.reserveSpace(logs.fileBytes());
    flush(ALIVE_MILLIS);
  }

  private void flush() {
    flush(0);
  }

  private void flush(long aliveMillis) {
    storage.commit(
        transaction -> {
          logs.saveTails(transaction);
          rejections.save(transaction);
          logs.noteAlive(transaction, aliveMillis);
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void repeat(long periodMillis, Runnable task) {
    timer.scheduleWithFixedDelay(
        () -> quietly(task), periodMillis, periodMillis, TimeUnit.MILLISECONDS);
  }

  /** Background work is tried again soon, so a failure is only logged, and only once. */
  private void quietly(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | OutOfMemoryError e) {
      String trouble = String.valueOf(e.getMessage());
      if (!trouble.equals(lastTrouble)) {
        LOG.warn("Upkeep failed: {}", trouble);
      }
      lastTrouble = trouble;
    }
  }

  /** Writes what a crash would leave of the data folder into a new or empty one. */
  public void backup(Path target) {
    flush();
    storage.backup(target);
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    logs.compactor().stop();
    timer.shutdown();
    Daemons.awaitEnd(timer);
    quietly(logs::beat);
    logs.confluences().forEach(Confluence::stop);
    quietly(jobs::close);
    quietly(this::flush);
    quietly(logs.compactor()::finish);
    quietly(storage::reclaimAllSpace);
    storage.reserveSpace(logs.fileBytes());
    logs.close();
    storage.close();
  }
}
