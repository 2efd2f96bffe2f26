package dev.tufa.storage.store;

import static java.util.Objects.requireNonNull;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.Jobs;
import dev.tufa.storage.job.Wiring;
import dev.tufa.storage.log.Confluence;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.Logs;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The entries of a store. Each change is one commit, with the entry's log and snapshots. */
final class StoredCatalog {
  private static final String LAST_ID_RECORD = "last-id";

  private final Storage storage;
  private final Logs logs;
  private final Jobs jobs;
  private final Rejections rejections;
  private final NavigableMap<Long, StoredEntry> entries = new ConcurrentSkipListMap<>();
  private final Map<Long, Job> jobsByEntry = new ConcurrentHashMap<>();
  private final Confluences confluences;
  private long lastId;

  StoredCatalog(Storage storage, Logs logs, Jobs jobs, Rejections rejections) {
    this.storage = storage;
    this.logs = logs;
    this.jobs = jobs;
    this.rejections = rejections;
    confluences = new Confluences(storage, logs, jobs);
    for (byte[] bytes : storage.takeRecords(LAST_ID_RECORD).values()) {
      lastId = Records.parse(bytes, DataInput::readLong);
    }
    storage
        .takeRecords(StoredEntry.RECORD)
        .forEach(
            (id, bytes) ->
                register(
                    Records.parse(bytes, in -> StoredEntry.read(Long.parseLong(id), in, logs))));
  }

  /** Once the outages since the last run are known. */
  synchronized void startConfluences() {
    confluences.dropUnread();
    logs.confluences().forEach(Confluence::start);
  }

  List<CatalogEntry> entries() {
    return entries.values().stream().map(StoredEntry::entry).toList();
  }

  StoredEntry get(CatalogEntry entry) {
    StoredEntry stored = entries.get(entry.id());
    if (stored == null) {
      throw new TufaException(
          ErrorCode.UNKNOWN_OBJECT, "'%s' was dropped.".formatted(entry.definition().name()));
    }
    return stored;
  }

  @Nullable Job job(CatalogEntry entry) {
    return jobsByEntry.get(entry.id());
  }

  private void register(StoredEntry stored) {
    register(stored, jobs::add);
  }

  private void register(StoredEntry stored, Function<Wiring, Job> newJob) {
    long id = stored.entry().id();
    if (stored.log() != null) {
      stored.log().setName(stored.entry().definition().name());
    }
    Job old =
        stored.wiring() == null
            ? jobsByEntry.remove(id)
            : jobsByEntry.put(id, newJob.apply(stored.wiring()));
    if (old != null) {
      jobs.remove(old);
    }
    entries.put(id, stored);
  }

  synchronized CatalogEntry put(
      @Nullable CatalogEntry replaced, Definition definition, @Nullable LogSpec spec) {
    try {
      Step step = replacement(replaced, definition, spec);
      carryOut(List.of(step));
      return step.entry;
    } finally {
      confluences.dropUnread();
    }
  }

  /**
   * A change to one entry, whose job is suspended by now.
   *
   * @param write gives what is stored
   * @param finish takes that, after the commit
   */
  private record Step(
      CatalogEntry entry, Function<Transaction, StoredEntry> write, Consumer<StoredEntry> finish) {}

  private void carryOut(List<Step> steps) {
    StoredEntry[] made = new StoredEntry[steps.size()];
    commit(
        steps.stream().map(Step::entry).toList(),
        false,
        transaction -> Arrays.setAll(made, i -> steps.get(i).write.apply(transaction)));
    IntStream.range(0, made.length).forEach(i -> steps.get(i).finish.accept(made[i]));
  }

  synchronized List<CatalogEntry> revise(List<Revision> revisions) {
    List<Step> steps = new ArrayList<>();
    try {
      for (Revision each : revisions) {
        steps.add(
            each.derived() != null
                ? replacement(each.entry(), each.definition(), each.derived())
                : continuation(each));
      }
    } catch (RuntimeException e) {
      proceed(revisions.stream().map(Revision::entry).toList());
      throw e;
    }
    Runnable change = () -> carryOut(steps);
    for (Revision each : revisions) {
      if (each.layout() != null) {
        Runnable inner = change;
        change = () -> requireNonNull(get(each.entry()).log()).betweenAppends(inner);
      }
    }
    change.run();
    confluences.dropUnread();
    return steps.stream().map(Step::entry).toList();
  }

  private Step continuation(Revision revision) {
    StoredEntry old = get(revision.entry());
    Job job = job(old.entry());
    handOver(job, job == null ? null : job.source());
    if (job != null && !job.saveState()) {
      return replacement(
          old.entry(),
          revision.definition(),
          LogSpec.derived(job.output().schema(), job.output().timeColumn(), job.source()));
    }
    CatalogEntry entry = new CatalogEntry(old.entry().id(), revision.definition());
    return new Step(
        entry,
        transaction -> {
          transaction.freesSpace(); // It may set a retention.
          Layout layout = revision.layout();
          if (layout != null) {
            requireNonNull(old.log()).changeLayout(transaction, layout);
          }
          StoredEntry revised = new StoredEntry(entry, old.log(), old.wiring());
          revised.save(transaction);
          return revised;
        },
        stored -> register(stored, wiring -> jobs.succeed(requireNonNull(job))));
  }

  private Step replacement(
      @Nullable CatalogEntry replaced, Definition definition, @Nullable LogSpec spec) {
    StoredEntry old = replaced == null ? null : get(replaced);
    CatalogEntry entry = new CatalogEntry(replaced == null ? ++lastId : replaced.id(), definition);
    StreamLog oldLog = old == null ? null : old.log();
    List<StreamLog> inputs = spec == null ? List.of() : spec.inputs();
    Job oldJob = job(entry);
    boolean continues = oldJob != null && !inputs.isEmpty();
    StreamLog kept = continues && fits(oldLog, spec) ? oldLog : null;
    if (oldLog != null) {
      inputs.forEach(input -> requireNotFedBy(input, oldLog));
      if (kept == null) {
        requireUnread(oldLog);
      }
    }
    StreamLog source = sourceFor(inputs);
    long newLogId = ++lastId;
    LogPosition handedOver = handOver(oldJob, source);
    // Rows of other columns cannot be kept, and nothing reads them, so the past is judged anew.
    LogPosition silentThrough = kept == null ? LogPosition.FIRST : handedOver;
    long firstOffset = continues && oldLog != null ? oldLog.endOffset() : 0;
    return new Step(
        entry,
        transaction -> {
          // An entry with no log, such as a sink, keeps its read position when it is replaced.
          if (old != null && (oldLog != null || spec != null)) {
            clear(transaction, old, kept, source);
          }
          StreamLog log = kept;
          if (log == null && spec != null) {
            log = logs.create(transaction, newLogId, spec.schema(), spec.timeColumn(), firstOffset);
          }
          Wiring wiring = null;
          if (log != null && source != null) {
            logs.endFreshClock(); // The job tells later changes of a table from earlier ones.
            wiring = new Wiring(entry.id(), source, log, source.start());
            source.beginReading(transaction, entry.id());
            source.holds().hold(transaction, entry.id(), wiring.origin(), "");
            log.setCause(transaction, silentThrough);
          }
          StoredEntry made = new StoredEntry(entry, log, wiring);
          made.save(transaction);
          return made;
        },
        this::register);
  }

  private @Nullable StreamLog sourceFor(List<StreamLog> inputs) {
    if (inputs.size() < 2) {
      return inputs.isEmpty() ? null : inputs.get(0);
    }
    return confluences.admitting(inputs).orElseGet(() -> newConfluence(inputs)).log();
  }

  private Confluence newConfluence(List<StreamLog> inputs) {
    long id = lastId + 1;
    lastId = id + inputs.size();
    Confluence[] made = new Confluence[1];
    commit(
        List.of(),
        false,
        transaction -> made[0] = Confluence.create(transaction, logs, id, inputs));
    made[0].start();
    return made[0];
  }

  private static boolean fits(@Nullable StreamLog log, @Nullable LogSpec spec) {
    return log != null
        && spec != null
        && log.schema().equals(spec.schema())
        && log.timeColumn() == spec.timeColumn();
  }

  /** Lets the old job judge the rows so far, and returns the point after which the new one does. */
  private LogPosition handOver(@Nullable Job oldJob, @Nullable StreamLog newSource) {
    if (oldJob == null) {
      return LogPosition.FIRST;
    }
    if (newSource != null) {
      // Timers of the new rule that lie in the past belong to its warm-up too.
      newSource.tick();
      jobs.catchUp(oldJob.output(), () -> false);
      jobs.catchUp(newSource, () -> false);
    }
    LogPosition reached = oldJob.suspend();
    return newSource == null || newSource == oldJob.source() ? reached : newSource.end();
  }

  synchronized CatalogEntry update(CatalogEntry entry, Definition definition) {
    StoredEntry old = get(entry);
    StoredEntry updated =
        new StoredEntry(new CatalogEntry(entry.id(), definition), old.log(), old.wiring());
    storage.commit(
        transaction -> {
          transaction.freesSpace(); // It may set a retention.
          updated.save(transaction);
        });
    entries.put(entry.id(), updated);
    return updated.entry();
  }

  synchronized void addProperties(CatalogEntry entry, Map<String, String> more) {
    Definition definition = get(entry).entry().definition();
    Map<String, String> properties = new LinkedHashMap<>(definition.properties());
    properties.putAll(more);
    update(entry, definition.withProperties(properties));
  }

  synchronized void drop(CatalogEntry entry) {
    StoredEntry old = get(entry);
    if (old.log() != null) {
      requireUnread(old.log());
    }
    Job job = job(entry);
    handOver(job, null);
    commit(
        List.of(entry),
        true,
        transaction -> {
          clear(transaction, old, null, null);
          transaction.remove(StoredEntry.RECORD + entry.id());
        });
    entries.remove(entry.id());
    if (job != null) {
      jobsByEntry.remove(entry.id());
      jobs.remove(job);
      confluences.dropUnread();
    }
  }

  private void commit(
      List<CatalogEntry> suspended, boolean freesSpace, Consumer<Transaction> change) {
    long id = lastId;
    try {
      storage.commit(
          transaction -> {
            if (freesSpace) {
              transaction.freesSpace();
            }
            logs.saveTails(transaction);
            transaction.put(LAST_ID_RECORD, out -> out.writeLong(id));
            change.accept(transaction);
          });
    } catch (RuntimeException e) {
      proceed(suspended);
      throw e;
    }
  }

  private void proceed(List<CatalogEntry> suspended) {
    suspended.stream().map(this::job).filter(Objects::nonNull).forEach(Job::proceed);
  }

  private void clear(
      Transaction transaction,
      StoredEntry old,
      @Nullable StreamLog keptLog,
      @Nullable StreamLog keptSource) {
    long id = old.entry().id();
    logs.release(transaction, id, keptSource);
    jobs.removeSnapshots(transaction, id);
    rejections.remove(transaction, id);
    if (old.log() != null && old.log() != keptLog) {
      logs.drop(transaction, old.log());
    }
  }

  private void requireUnread(StreamLog log) {
    List<StreamLog> readers =
        Stream.concat(jobs.readersOf(log).stream().map(Job::output), confluences.madeFrom(log))
            .toList();
    if (!readers.isEmpty()) {
      throw new TufaException(
          ErrorCode.OBJECT_IN_USE,
          "'%s' is read by '%s'. Drop that first.".formatted(log.name(), readers.get(0).name()));
    }
  }

  private static void requireNotFedBy(StreamLog source, StreamLog output) {
    Confluence confluence = source.root().confluence();
    if (confluence != null) {
      confluence.inputs().forEach(input -> requireNotFedBy(input, output));
    }
    for (StreamLog log = source; log != null; log = log.source()) {
      if (log == output) {
        throw new TufaException(
            ErrorCode.INVALID_QUERY, "'%s' cannot read its own output.".formatted(output.name()));
      }
    }
  }
}
