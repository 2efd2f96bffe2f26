package dev.tufa.storage.log;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.DataFiles;
import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.SchemaCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The logs of one store, with the storage, the clock and the memory that they share. */
public final class Logs {
  private static final String LAYOUT_RECORD = "log/";
  private static final String ALIVE_RECORD = "alive";
  private static final String SERIES_KEY_RECORD = "series-key/";
  private static final long CACHE_BYTES = Math.min(64 << 20, MemoryBudget.CACHE.bytes());

  final Storage storage;
  final LogClock clock;
  final AtomicLong tailBytes = new AtomicLong();
  final Compactor compactor = new Compactor(this);

  /** Null in memory. */
  final @Nullable DataFiles folder;

  private final Map<Long, StreamLog> byId = new ConcurrentHashMap<>();
  private final Set<StreamLog> unsaved = ConcurrentHashMap.newKeySet();
  private volatile long aliveAt = Step.NO_CLOCK;
  private volatile long evictAboveBytes = CACHE_BYTES;

  /** Opens the logs that the storage has, without reading their rows. */
  public Logs(Storage storage, InstantSource wall) {
    this.storage = storage;
    clock = new LogClock(wall, this::addOutage);
    Path path = storage.folder();
    folder = path == null ? null : new DataFiles(path);
    Map<String, byte[]> heads = storage.takeRecords(LogWriter.HEAD_RECORD);
    storage
        .takeRecords(LAYOUT_RECORD)
        .forEach(
            (id, layout) -> {
              Head head = Records.parse(Objects.requireNonNull(heads.get(id)), Head::read);
              StreamLog log =
                  Records.parse(
                      layout,
                      in ->
                          new StreamLog(
                              this, Long.parseLong(id), SchemaCodec.read(in), in.readInt(), head));
              byId.put(log.id(), log);
              clock.advanceTo(head.end().clock());
            });
    Map<String, byte[]> layouts = storage.takeRecords(Layouts.RECORD);
    all().forEach(log -> log.writer.restoreLayouts(layouts));
    storage
        .takeRecords(Trimmer.RECORD)
        .forEach((id, bytes) -> Records.parse(bytes, get(Long.parseLong(id)).trimmer::restore));
    storage
        .takeRecords(LogWriter.MARKS_RECORD)
        .forEach(
            (id, bytes) ->
                get(Long.parseLong(id))
                    .writer
                    .restoreMarks(Records.parse(bytes, Records::readMap)));
    storage
        .takeRecords(LogWriter.REPEATS_RECORD)
        .forEach(
            (id, bytes) ->
                get(Long.parseLong(id))
                    .writer
                    .restoreRepeats(Records.parse(bytes, DataInput::readLong)));
    Map<String, byte[]> deleted = storage.takeRecords(Deletions.OFFSETS_RECORD);
    storage
        .takeRecords(Deletions.RECORD)
        .forEach(
            (id, bytes) ->
                Records.parse(bytes, in -> get(Long.parseLong(id)).deletions.restore(in, deleted)));
    storage
        .takeRecords(Holds.RECORD)
        .forEach(
            (owner, bytes) -> {
              Holds.Hold hold = Records.parse(bytes, Holds.Hold::read);
              get(hold.logId()).holds.byOwner.put(Long.parseLong(owner), hold);
            });
    storage
        .takeRecords(SERIES_KEY_RECORD)
        .forEach((id, bytes) -> restoreSeriesKey(get(Long.parseLong(id)), bytes));
    if (folder != null) {
      restoreFiles(folder);
    }
    storage
        .takeRecords(Confluence.RECORD)
        .forEach(
            (id, bytes) ->
                Records.parse(bytes, in -> Confluence.read(get(Long.parseLong(id)), in)));
  }

  private void restoreFiles(DataFiles folder) {
    Map<String, byte[]> records = storage.takeRecords(DataFiles.RECORD);
    records.entrySet().stream()
        .map(
            record ->
                Records.parse(record.getValue(), in -> LogFile.read(folder, record.getKey(), in)))
        .collect(Collectors.groupingBy(file -> file.logId))
        .forEach((id, files) -> get(id).files.restore(files));
    folder.keepOnly(records.keySet());
  }

  private static void restoreSeriesKey(StreamLog log, byte[] record) {
    log.restoreSeriesKey(
        Records.parse(
            record,
            in -> {
              List<Integer> columns = new ArrayList<>();
              for (int left = in.readInt(); left > 0; left--) {
                columns.add(in.readInt());
              }
              return columns;
            }));
  }

  void saveSeriesKey(Transaction transaction, StreamLog log) {
    log.requireOpen();
    List<Integer> columns = log.seriesKeyIds();
    transaction.put(
        SERIES_KEY_RECORD + log.id(),
        out -> {
          out.writeInt(columns.size());
          for (int column : columns) {
            out.writeInt(column);
          }
        });
  }

  public Compactor compactor() {
    return compactor;
  }

  /** Of all column files. */
  public long fileBytes() {
    return all().stream().mapToLong(log -> log.files.bytes()).sum();
  }

  private void addOutage(Outage outage) {
    timedPlainLogs().forEach(log -> log.outages.add(outage));
  }

  private Stream<StreamLog> timedPlainLogs() {
    return all().stream()
        .filter(log -> log.source() == null && log.timeColumn() >= 0 && log.endOffset() > 0);
  }

  /** Notes the time since the store last ran as an outage. Derived logs must know their sources. */
  public void noteRestart() {
    for (byte[] bytes : storage.takeRecords(ALIVE_RECORD).values()) {
      aliveAt = Records.parse(bytes, DataInput::readLong);
    }
    long since = Math.max(aliveAt, clock.last());
    if (since != Step.NO_CLOCK) {
      long end = Math.max(since, now());
      timedPlainLogs()
          .filter(log -> end > since || log.isFollowed())
          .forEach(log -> log.outages.add(new Outage(since, end, end - since, true, 1)));
    }
  }

  /**
   * Stores the present time, from which a restart counts its outage, if the last one that is stored
   * is this old.
   */
  public void noteAlive(Transaction transaction, long maxAgeMillis) {
    long now = now();
    if (Math.max(aliveAt, clock.last()) < now - maxAgeMillis
        && timedPlainLogs().findAny().isPresent()) {
      transaction.put(ALIVE_RECORD, out -> out.writeLong(now));
      transaction.afterCommit(() -> aliveAt = now);
    }
  }

  /** Shows that writers are not held up, and writes the outages that have ended. */
  public void beat() {
    storage.commit(
        transaction -> {
          clock.beat();
          timedPlainLogs()
              .filter(log -> log.outages.haveEnded())
              .forEach(log -> log.writer.tellOutages(transaction));
        });
  }

  /** See {@link StreamLog#interrupt}. */
  public Interruption interruptAll() {
    List<Interruption> each = timedPlainLogs().map(StreamLog::interrupt).toList();
    return () -> each.forEach(Interruption::close);
  }

  public @Nullable StreamLog find(long id) {
    return byId.get(id);
  }

  private StreamLog get(long id) {
    StreamLog log = find(id);
    if (log == null) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          "The data folder is damaged: a log is missing. Restore it from a backup.");
    }
    return log;
  }

  public List<Confluence> confluences() {
    return all().stream().flatMap(log -> Stream.ofNullable(log.confluence())).toList();
  }

  public Collection<StreamLog> all() {
    return byId.values();
  }

  /** The log clock's present reading. */
  public long now() {
    return clock.now();
  }

  /** Inside a transaction: makes the next fresh clock later than every reading so far. */
  public void endFreshClock() {
    clock.stamp();
  }

  public StreamLog create(
      Transaction transaction, long id, Schema schema, int timeColumn, long firstOffset) {
    Head head = Head.at(LogPosition.before(firstOffset));
    StreamLog log = new StreamLog(this, id, schema, timeColumn, head);
    transaction.put(
        LAYOUT_RECORD + id,
        out -> {
          SchemaCodec.write(out, schema);
          out.writeInt(timeColumn);
        });
    transaction.put(LogWriter.HEAD_RECORD + id, head::write);
    log.trimmer.save(transaction);
    transaction.afterCommit(() -> byId.put(id, log));
    return log;
  }

  public void drop(Transaction transaction, StreamLog log) {
    log.setClosed(
        () ->
            new TufaException(
                ErrorCode.UNKNOWN_OBJECT, "'%s' was dropped or replaced.".formatted(log.name())));
    transaction.onRollback(() -> log.setClosed(null));
    if (unsaved.remove(log)) {
      transaction.onRollback(() -> unsaved.add(log));
    }
    Stream.of(
            LAYOUT_RECORD,
            LogWriter.HEAD_RECORD,
            LogWriter.MARKS_RECORD,
            LogWriter.REPEATS_RECORD,
            Trimmer.RECORD,
            SERIES_KEY_RECORD)
        .forEach(prefix -> transaction.remove(prefix + log.id()));
    log.layouts().remove(transaction);
    log.deletions.removeAll(transaction);
    List.copyOf(log.holds.byOwner.keySet()).forEach(owner -> log.holds.release(transaction, owner));
    log.files.removeThrough(transaction, LogPosition.LAST);
    transaction.removeBlobs(log.id(), Blob.Key.FIRST, Blob.Key.LAST);
    transaction.afterCommit(
        () -> {
          byId.remove(log.id());
          unsaved.remove(log);
          log.writer.admission.close();
          log.tail.dropThrough(LogPosition.LAST);
          log.notifyListeners();
        });
  }

  /** Ends a catalog entry's hold on every log but one. */
  public void release(Transaction transaction, long owner, @Nullable StreamLog except) {
    all().stream()
        .filter(log -> log != except)
        .forEach(log -> log.holds.release(transaction, owner));
  }

  void markUnsaved(StreamLog log) {
    if (storage.isDurable()) {
      unsaved.add(log);
    }
  }

  /** Stores all that derived logs have shown so far, so that nothing stored is ahead of it. */
  public void saveTails(Transaction transaction) {
    for (StreamLog log : List.copyOf(unsaved)) {
      unsaved.remove(log);
      transaction.onRollback(() -> unsaved.add(log));
      log.writer.saveTail(transaction);
    }
  }

  /** Whether an append of this size stays on the heap. */
  boolean keepsOnHeap(long bytes) {
    return !storage.isDurable() || bytes < CACHE_BYTES;
  }

  void requireRoom(long bytes, StreamLog log) {
    if (!storage.isDurable() && tailBytes.get() + bytes > MemoryBudget.HEAP_BYTES / 4 * 3) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          ("There is no room for more rows of '%s': streams in memory fill three quarters of the"
                  + " %s MB heap. Use a data folder, set a retention, or raise -Xmx.")
              .formatted(log.name(), MemoryBudget.HEAP_BYTES >> 20));
    }
  }

  void evictIfFull() {
    if (storage.isDurable() && tailBytes.get() > evictAboveBytes) {
      all().forEach(log -> log.tail.evict());
      // What cannot be evicted must not make every append walk all the logs.
      evictAboveBytes = Math.max(CACHE_BYTES, tailBytes.get() + CACHE_BYTES / 4);
    }
  }

  /** Makes a job that emits faster than the disk takes it wait for the disk. */
  public void relieveMemory(StreamLog output) {
    if (!storage.isDurable()) {
      requireRoom(0, output);
    } else if (tailBytes.get() > evictAboveBytes) {
      storage.commit(this::saveTails);
      evictIfFull();
    }
  }

  public void trim(StreamLog log) {
    log.trimmer.trim();
    log.deletions.upkeep();
  }

  /** Fails the readers. */
  public void close() {
    for (StreamLog log : all()) {
      log.setClosed(() -> new TufaException(ErrorCode.STOPPED, "The engine has been shut down."));
      log.files.close();
      log.writer.admission.close();
      log.notifyListeners();
    }
  }
}
