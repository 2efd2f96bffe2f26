package dev.tufa.storage.log;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The rows that have been deleted from a log and are still stored. Readers skip them, but for the
 * jobs and sinks that began before the deletion: those must meet the same rows on a replay. Once
 * they have all passed it, and earlier queries have ended, the deletion is ripe, and its rows are
 * purged from the oldest on.
 *
 * <p>Thread-safe. It changes inside transactions only.
 *
 * <pre>
 * record = count:4 (number:8 {@link LogPosition at} purgedBelow:8)* readers:4 (owner:8 number:8)*
 * </pre>
 */
final class Deletions {
  static final String RECORD = "deletions/";
  static final String OFFSETS_RECORD = "deleted/";

  /** The reader from which all deleted rows are hidden. */
  static final long ANYONE = -1;

  /** {@code at} is the log's end when it was made. */
  record Deletion(long number, LogPosition at, OffsetSet offsets, long purgedBelow) {}

  /** Never changes. */
  static final class State {
    private final List<Deletion> pending;

    /** By owner, the newest deletion that was pending when it began to read. */
    private final Map<Long, Long> laterReaders;

    private final OffsetSet all;

    private State(List<Deletion> pending, Map<Long, Long> laterReaders) {
      this.pending = pending;
      this.laterReaders = pending.isEmpty() ? Map.of() : laterReaders;
      all = union(pending);
    }

    OffsetSet hiddenFrom(long owner) {
      return owner == ANYONE
          ? all
          : union(pending.stream().filter(each -> !isSeenBy(each, owner)).toList());
    }

    private boolean isSeenBy(Deletion deletion, long owner) {
      return deletion.number > laterReaders.getOrDefault(owner, 0L);
    }

    private long newest() {
      return pending.isEmpty() ? 0 : pending.get(pending.size() - 1).number;
    }
  }

  /** Those of the queries that are running. */
  final Set<LogView> views = ConcurrentHashMap.newKeySet();

  private final StreamLog log;
  private volatile State state = new State(List.of(), Map.of());

  /** A number is not used again while a compaction may remember it. */
  private long lastNumber;

  Deletions(StreamLog log) {
    this.log = log;
  }

  State state() {
    return state;
  }

  static OffsetSet union(List<Deletion> deletions) {
    OffsetSet all = new OffsetSet();
    deletions.forEach(each -> all.addAll(each.offsets, each.purgedBelow));
    return all;
  }

  /** The kept rows that are not deleted. */
  synchronized long rowCount() {
    long start = log.startOffset();
    long gaps = log.logs.storage.isDurable() ? log.files.gapsFrom(start) : log.tail.gapsFrom(start);
    return log.endOffset() - start - gaps - state.all.count(start, OffsetSet.NONE);
  }

  void add(Transaction transaction, OffsetSet offsets) {
    log.requireOpen();
    Deletion added = new Deletion(++lastNumber, log.end(), offsets, 0);
    transaction.freesSpace();
    transaction.put(recordOf(added), offsets::write);
    set(
        transaction,
        Stream.concat(state.pending.stream(), Stream.of(added)).toList(),
        state.laterReaders);
  }

  /** Hides the rows that are deleted so far from a job or a sink. */
  void beginReading(Transaction transaction, long owner) {
    if (!state.pending.isEmpty()) {
      Map<Long, Long> readers = new HashMap<>(state.laterReaders);
      readers.put(owner, state.newest());
      set(transaction, state.pending, readers);
    }
  }

  boolean waitsFor(long owner, LogPosition held) {
    State now = state;
    return now.pending.stream().anyMatch(each -> waitsFor(now, each, owner, held));
  }

  private static boolean waitsFor(State state, Deletion deletion, long owner, LogPosition held) {
    return held.isBefore(deletion.at) && state.isSeenBy(deletion, owner);
  }

  /** The offset of a deletion's oldest stored row, or {@link OffsetSet#NONE}. */
  private long firstStored(Deletion deletion) {
    return deletion.offsets.next(Math.max(deletion.purgedBelow, log.startOffset()));
  }

  /** The ripe ones that a purge from this offset on would leave nothing behind of. */
  List<Deletion> ripeFrom(long offset) {
    State now = state;
    return now.pending.stream()
        .filter(each -> firstStored(each) >= offset)
        .filter(each -> views.stream().allMatch(view -> each.number <= view.state().newest()))
        .filter(
            each ->
                log.holds.byOwner.entrySet().stream()
                    .noneMatch(
                        hold -> waitsFor(now, each, hold.getKey(), hold.getValue().position())))
        .toList();
  }

  /** The offset of the oldest row that may be purged, or {@link OffsetSet#NONE}. */
  long firstRipe() {
    return ripeFrom(0).stream().mapToLong(this::firstStored).min().orElse(OffsetSet.NONE);
  }

  /** Runs a change that takes some deletions' rows below an offset away, and notes that. */
  synchronized void purge(
      Transaction transaction, List<Deletion> purged, long endOffset, Runnable change) {
    change.run();
    List<Long> numbers = purged.stream().map(Deletion::number).toList();
    List<Deletion> left = new ArrayList<>();
    for (Deletion each : state.pending) {
      Deletion next =
          numbers.contains(each.number) && endOffset > each.purgedBelow
              ? new Deletion(each.number, each.at, each.offsets, endOffset)
              : each;
      if (firstStored(next) == OffsetSet.NONE) {
        transaction.remove(recordOf(next));
      } else {
        left.add(next);
      }
    }
    if (!left.equals(state.pending)) {
      set(transaction, left, state.laterReaders);
    }
  }

  /** Forgets those that retention has overtaken, and without a data folder purges the ripe ones. */
  void upkeep() {
    boolean purges = !log.logs.storage.isDurable() && firstRipe() != OffsetSet.NONE;
    if (purges || state.pending.stream().anyMatch(each -> firstStored(each) == OffsetSet.NONE)) {
      log.logs.storage.commit(
          transaction -> {
            List<Deletion> ripe = purges ? ripeFrom(0) : List.of();
            purge(
                transaction,
                ripe,
                OffsetSet.NONE,
                () -> log.trimmer.noteFreed(log.tail.purge(union(ripe))));
          });
    }
  }

  void removeAll(Transaction transaction) {
    state.pending.forEach(each -> transaction.remove(recordOf(each)));
    transaction.remove(RECORD + log.id());
  }

  private void set(Transaction transaction, List<Deletion> pending, Map<Long, Long> laterReaders) {
    State before = state;
    State after = new State(pending, laterReaders);
    state = after;
    transaction.onRollback(() -> state = before);
    transaction.put(RECORD + log.id(), out -> write(out, after));
  }

  private String recordOf(Deletion deletion) {
    return OFFSETS_RECORD + log.id() + "/" + deletion.number;
  }

  private static void write(DataOutput out, State state) throws IOException {
    out.writeInt(state.pending.size());
    for (Deletion each : state.pending) {
      out.writeLong(each.number);
      each.at.write(out);
      out.writeLong(each.purgedBelow);
    }
    out.writeInt(state.laterReaders.size());
    for (Map.Entry<Long, Long> reader : state.laterReaders.entrySet()) {
      out.writeLong(reader.getKey());
      out.writeLong(reader.getValue());
    }
  }

  /** {@code offsets} are the records of all logs, by their names after {@link #OFFSETS_RECORD}. */
  Deletions restore(DataInput in, Map<String, byte[]> offsets) throws IOException {
    List<Deletion> pending = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      lastNumber = in.readLong();
      byte[] bytes = offsets.getOrDefault(log.id() + "/" + lastNumber, new byte[0]);
      pending.add(
          new Deletion(
              lastNumber,
              LogPosition.read(in),
              Records.parse(bytes, OffsetSet::read),
              in.readLong()));
    }
    Map<Long, Long> readers = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      long owner = in.readLong();
      readers.put(owner, in.readLong());
      lastNumber = Math.max(lastNumber, readers.getOrDefault(owner, 0L));
    }
    state = new State(pending, readers);
    return this;
  }
}
