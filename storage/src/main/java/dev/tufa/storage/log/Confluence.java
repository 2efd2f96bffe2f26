package dev.tufa.storage.log;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.batch.NullColumns;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.work.Workers;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies several logs into one, which a job then follows as it would any other. The order in which
 * their rows met is thereby on disk, so a replay meets them alike. Rows keep the clock of their
 * arrival where the order allows, and outages are passed on.
 *
 * <p>How far each input has been copied is a hold on it, which commits with the copies. The holds
 * belong to the ids that follow the log's own. Thread-safe.
 */
public final class Confluence {
  static final String RECORD = "confluence/";

  private static final int ROWS_PER_COMMIT = 1 << 18;
  private static final int ENTRIES_PER_COMMIT = 4096;

  /** So long after a job has begun on it, it keeps every row for another to begin on. */
  private static final long OPEN_MILLIS = 600_000;

  private static final Retention BRIEF = new Retention(60_000, Long.MAX_VALUE);

  private final StreamLog log;
  private final List<StreamLog> inputs;

  private final NullColumns nulls = new NullColumns();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final Runnable listener = this::wake;
  private final LogReader[] readers;

  /** By input, the entry that has been read and not copied, and the point before it. */
  private final @Nullable LogEntry[] heads;

  private final LogPosition[] copied;

  /** With the columns that the readers give. */
  private ConfluenceRows rows;

  /** The inputs share most outages, and no stretch of time may be told twice. */
  private long toldThrough;

  private volatile long openUntil = Long.MIN_VALUE;
  private volatile @Nullable TufaException failure;
  private boolean isStopped;

  private Confluence(StreamLog log, List<StreamLog> inputs) {
    this.log = log;
    this.inputs = List.copyOf(inputs);
    readers = new LogReader[inputs.size()];
    heads = new LogEntry[inputs.size()];
    copied = new LogPosition[inputs.size()];
    goBack();
    log.confluence = this;
  }

  /** Makes a log with this id. It takes one more id for each input, and waits to be started. */
  public static Confluence create(
      Transaction transaction, Logs logs, long id, List<StreamLog> inputs) {
    StreamLog log = logs.create(transaction, id, Schema.of(ConfluenceRows.ORIGIN), -1, 0);
    transaction.put(
        RECORD + id,
        out -> {
          out.writeInt(inputs.size());
          for (StreamLog input : inputs) {
            out.writeLong(input.id());
          }
        });
    for (int i = 0; i < inputs.size(); i++) {
      inputs
          .get(i)
          .holds()
          .hold(transaction, id + 1 + i, inputs.get(i).start(), "" + Step.NO_CLOCK);
    }
    Confluence made = new Confluence(log, inputs);
    made.openUntil = logs.now() + OPEN_MILLIS;
    return made;
  }

  static Confluence read(StreamLog log, DataInput in) throws IOException {
    List<StreamLog> inputs = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      StreamLog input = log.logs.find(in.readLong());
      Records.require(
          input != null && input.holds.byOwner.containsKey(log.id() + 1 + inputs.size()));
      inputs.add(requireNonNull(input));
    }
    return new Confluence(log, inputs);
  }

  public void start() {
    inputs.forEach(input -> input.addListener(listener));
    upkeep();
  }

  /** Before {@link #drop}, and before the store closes. Waits for the copying that is under way. */
  public synchronized void stop() {
    inputs.forEach(input -> input.removeListener(listener));
    isStopped = true;
  }

  public void drop(Transaction transaction) {
    transaction.remove(RECORD + log.id());
    IntStream.range(0, inputs.size())
        .forEach(i -> inputs.get(i).holds().release(transaction, ownerOf(i)));
    log.logs.drop(transaction, log);
  }

  public StreamLog log() {
    return log;
  }

  public List<StreamLog> inputs() {
    return inputs;
  }

  /** With the columns that the inputs have now. */
  public ConfluenceRows rows() {
    return new ConfluenceRows(inputs.stream().map(StreamLog::layout).toList());
  }

  private long ownerOf(int input) {
    return log.id() + 1 + input;
  }

  /** Says whether a new job can begin on it and still get every row, and keeps it so if it can. */
  public synchronized boolean admit() {
    if (isStopped || log.logs.now() >= openUntil || !log.retention().equals(Retention.FOREVER)) {
      return false;
    }
    openUntil = log.logs.now() + OPEN_MILLIS;
    return true;
  }

  /** Before rows of an input are deleted: its jobs still get them, and no new job may. */
  public void closeToNewJobs() {
    catchUp(() -> false);
    synchronized (this) {
      openUntil = Long.MIN_VALUE;
    }
  }

  /** Tries again after a failure, and in time has the log keep only what its jobs need. */
  public void upkeep() {
    log.setName(inputs.stream().map(StreamLog::name).collect(joining(", ")));
    if (log.logs.now() >= openUntil) {
      log.setRetention(BRIEF);
    }
    wake();
  }

  private void wake() {
    if (scheduled.compareAndSet(false, true)) {
      Workers.forRules(
          () -> {
            scheduled.set(false);
            try {
              if (copySome()) {
                wake();
              }
            } catch (TufaException e) {
              failure = e;
            }
          });
    }
  }

  /** Why the last try to copy failed, if it did. */
  public @Nullable TufaException failure() {
    return failure;
  }

  /** Copies what the inputs have now, unless the caller gives up. */
  public void catchUp(BooleanSupplier givesUp) {
    List<LogPosition> ends = inputs.stream().map(StreamLog::end).toList();
    boolean hasMore = copySome();
    while (hasMore && isBefore(ends) && !givesUp.getAsBoolean()) {
      hasMore = copySome();
    }
  }

  private synchronized boolean isBefore(List<LogPosition> ends) {
    return IntStream.range(0, copied.length).anyMatch(i -> copied[i].isBefore(ends.get(i)));
  }

  /** Makes at most one commit of copies, and says whether it left any. */
  synchronized boolean copySome() {
    if (isStopped) {
      return false;
    }
    boolean isStored = false;
    try {
      if (!rows.equals(rows())) {
        goBack();
      }
      inputs.forEach(Confluence::tellOutages);
      List<LogEntry> entries = new ArrayList<>();
      int input = next();
      for (int size = 0;
          input >= 0 && size < ROWS_PER_COMMIT && entries.size() < ENTRIES_PER_COMMIT;
          input = next()) {
        size += take(input, entries);
      }
      if (!entries.isEmpty()) {
        log.writer.copy(rows, entries, this::hold);
      }
      isStored = true;
      failure = null;
      return input >= 0;
    } finally {
      if (!isStored) {
        goBack();
      }
    }
  }

  /** An input that is cut off has no entry to say so, while the others move the clock on. */
  private static void tellOutages(StreamLog input) {
    StreamLog root = input.root();
    if (root.confluence != null) {
      root.confluence.inputs.forEach(Confluence::tellOutages);
    } else if (root.endOffset() > 0 && root.timeColumn() >= 0 && root.outages.hasNews()) {
      root.logs.storage.commit(root.writer::tellOutages);
    }
  }

  /** The input whose entry comes first, or -1 if none has one. */
  private int next() {
    int first = -1;
    long earliest = Long.MAX_VALUE;
    for (int input = 0; input < heads.length; input++) {
      LogEntry head = headOf(input);
      long turn = head == null ? Long.MAX_VALUE : turnOf(head, rows.inputs().get(input));
      if (turn < earliest) {
        first = input;
        earliest = turn;
      }
    }
    return first;
  }

  private @Nullable LogEntry headOf(int input) {
    while (heads[input] == null && readers[input].hasNext()) {
      LogEntry entry = readers[input].poll();
      if (entry != null && (entry.rows().size() > 0 || outageOf(entry) != null)) {
        heads[input] = entry;
      } else {
        copied[input] = readers[input].position();
      }
    }
    return heads[input];
  }

  private static @Nullable Outage outageOf(LogEntry entry) {
    return entry.signal() == null ? null : entry.signal().outage();
  }

  /** Loads of old rows go by their dates, so that a job need not hold one until the other comes. */
  private static long turnOf(LogEntry entry, Layout input) {
    Outage outage = outageOf(entry);
    if (outage != null) {
      return outage.end() - outage.lostMillis();
    }
    long time = entry.firstTime(input);
    return time < entry.clock() - KeyClock.LIVE_WITHIN_MILLIS ? time : entry.clock();
  }

  /** Returns the number of rows. */
  private int take(int input, List<LogEntry> entries) {
    LogEntry entry = requireNonNull(heads[input]);
    heads[input] = null;
    copied[input] = readers[input].position();
    Outage told = outageOf(entry);
    Signal news = null;
    if (told != null && told.end() > toldThrough) {
      long lost = told.end() - Math.max(toldThrough, told.end() - told.lostMillis());
      news = Signal.of(new Outage(told.since(), told.end(), lost, told.isRestart(), told.depth()));
      toldThrough = told.end();
    }
    if (news != null || entry.rows().size() > 0) {
      entries.add(new LogEntry(0, entry.clock(), rows.of(input, entry, nulls), news));
    }
    return entry.rows().size();
  }

  private void hold(Transaction transaction) {
    log.logs.saveTails(transaction); // A rule's rows are stored no later than their copies.
    for (int i = 0; i < copied.length; i++) {
      inputs.get(i).holds().hold(transaction, ownerOf(i), copied[i], "" + toldThrough);
    }
  }

  /** To what is stored. */
  private void goBack() {
    Arrays.fill(heads, null);
    rows = rows();
    for (int i = 0; i < copied.length; i++) {
      Holds.Hold hold = requireNonNull(inputs.get(i).holds.byOwner.get(ownerOf(i)));
      copied[i] = hold.position();
      readers[i] = inputs.get(i).read(rows.inputs().get(i), hold.position());
      toldThrough = Long.parseLong(hold.note());
    }
  }
}
