package dev.tufa.storage.log;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one stream, in order of arrival, each with its offset and a coarse reading of the
 * clock. Thread-safe.
 *
 * <p>A plain log shows rows only once they are on disk. A derived log shows its job's output at
 * once and saves it a little later, with the point in the source that it follows from: what a crash
 * loses of it, the job makes again from the source, at the same offsets.
 */
public final class StreamLog {
  /** The clock that stamps entries moves in steps of this length. */
  public static final long CLOCK_STEP_MILLIS = LogClock.STEP_MILLIS;

  final Logs logs;
  final Tail tail;
  final Holds holds = new Holds(this);
  final Segments segments = new Segments(this);
  final Deletions deletions = new Deletions(this);
  final Outages outages;
  final LogWriter writer;
  final Trimmer trimmer;
  final LogFiles files;
  final CompactionPolicy policy = new CompactionPolicy(this);

  /** Null unless the last try failed. */
  volatile Compactor.@Nullable Failure compactionFailure;

  /** Null unless its rows are copies of other logs'. */
  volatile @Nullable Confluence confluence;

  private final long id;
  private final Layouts layouts;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final AtomicLong deletionCount = new AtomicLong();
  private final Ticker ticker = new Ticker(this);
  private volatile String name = "";
  private volatile List<Integer> seriesKeyIds = List.of();
  private volatile Head head;
  private volatile boolean alwaysFresh;
  private volatile boolean crowded;
  private volatile @Nullable StreamLog source;
  private volatile @Nullable Supplier<TufaException> closedReason;

  StreamLog(Logs logs, long id, Schema schema, int timeColumn, Head head) {
    this.logs = logs;
    this.id = id;
    layouts = new Layouts(id, Layout.first(schema, timeColumn));
    this.head = head;
    tail = new Tail(logs.tailBytes);
    outages = new Outages(logs.clock);
    writer = new LogWriter(this, head);
    trimmer = new Trimmer(this, head.end());
    files = new LogFiles(this);
  }

  public long id() {
    return id;
  }

  /** The name of the stream, for messages. */
  public String name() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  /** The columns as they are now. Whoever reads or writes for long should hold on to one. */
  public Layout layout() {
    return layouts.current();
  }

  public Layouts layouts() {
    return layouts;
  }

  /** Runs a change while no append is under way. */
  public void betweenAppends(Runnable change) {
    writer.admission.alone(change);
  }

  /** Only {@link #betweenAppends}. No stored row is rewritten. */
  public void changeLayout(Transaction transaction, Layout next) {
    writer.changeLayout(transaction, next);
  }

  public Schema schema() {
    return layout().schema();
  }

  /** -1 if there is none. */
  public int timeColumn() {
    return layout().timeColumn();
  }

  /** The offset of the oldest row that is kept. */
  public long startOffset() {
    return start().offset();
  }

  /** The offset that the next row will have. */
  public long endOffset() {
    return end().offset();
  }

  public LogPosition start() {
    return trimmer.start();
  }

  public LogPosition end() {
    return head.end();
  }

  /** Whether every row so far has a time, and none is earlier than the row before it. */
  public boolean isOrdered() {
    return timeColumn() >= 0 && head.ordered();
  }

  /** What the kept rows take on disk; without a data folder, about what they take in memory. */
  public long sizeBytes() {
    return logs.storage.isDurable()
        ? files.bytes() + logs.storage.blobBytes(id, files.end().key(), Blob.Key.LAST)
        : head.bytes() - trimmer.droppedBytes();
  }

  /** The columns that tell series apart in column files; empty to choose them from the rows. */
  List<Integer> seriesKeyIds() {
    return seriesKeyIds;
  }

  /** It is stored, since compaction begins before the stream's definition is read again. */
  @SuppressWarnings("FutureReturnValueIgnored") // If it is lost, the next start sets it again.
  public void setSeriesKey(List<Integer> columns) {
    List<Integer> ids = layout().idsOf(columns);
    if (!ids.equals(seriesKeyIds)) {
      restoreSeriesKey(ids);
      logs.storage.submit(transaction -> logs.saveSeriesKey(transaction, this));
    }
  }

  void restoreSeriesKey(List<Integer> ids) {
    seriesKeyIds = List.copyOf(ids);
  }

  /** The columns in which an appended row must differ from every stored one, or be left out. */
  public List<Integer> uniqueKey() {
    return writer.admission.key();
  }

  /** Takes effect until the store closes; whoever defined the stream sets it again afterwards. */
  public void setUniqueKey(List<Integer> columns) {
    writer.admission.setKey(columns);
  }

  /** How many rows were ever left out for the {@link #uniqueKey}. */
  public long repeats() {
    return writer.repeats();
  }

  /** The kept rows below this offset are in column files; 0 if there are none. */
  public long compactedOffset() {
    return files.list().isEmpty() ? 0 : files.end().offset();
  }

  /** Moves all the rows so far into column files now, and gives the space that they took back. */
  public void compact() {
    logs.compactor.compactAll(this);
    logs.storage.reclaimAllSpace();
  }

  public Appended append(Iterable<Batch> batches) {
    return append(batches, Map.of());
  }

  /**
   * Adds all the rows or none, and returns when they are on disk. The batches are kept as they are,
   * so they must never change. They are walked once, on this thread; on disk they need not fit the
   * heap together.
   *
   * @param marks set in the same commit; an empty value removes a mark
   */
  public Appended append(Iterable<Batch> batches, Map<String, String> marks) {
    return append(layout(), batches, marks);
  }

  /** The same for rows with the columns of any version. They are NULL in those added since. */
  public Appended append(Layout layout, Iterable<Batch> batches, Map<String, String> marks) {
    return writer.append(
        layout, batches, marks, alwaysFresh ? logs.clock::freshStamp : logs.clock::stamp);
  }

  /**
   * Until the store closes, gives every append a clock as {@link #appendAtFreshClock} does, so that
   * a job on another log can read this one by the clock and see the same rows on replay.
   */
  public void appendAtFreshClocks() {
    alwaysFresh = true;
  }

  /**
   * Adds rows at a clock later than that of every plain append so far, in any log. A reader that
   * meets an entry with that clock or a later one, in any log, can already read these rows.
   */
  public Appended appendAtFreshClock(Layout layout, Iterable<Batch> batches) {
    return writer.append(layout, batches, Map.of(), logs.clock::freshStamp);
  }

  public Map<String, String> marks() {
    return writer.marks();
  }

  /** Follows the log from an offset, which may lie ahead. */
  public LogReader read(long offset) {
    return read(layout(), offset);
  }

  public LogReader read(Layout layout, long offset) {
    return readAs(Deletions.ANYONE, layout, offset);
  }

  public LogReader readAs(long owner, Layout layout, long offset) {
    requireKept(offset);
    return readAs(owner, layout, LogPosition.before(offset).max(start()));
  }

  public LogReader read(LogPosition position) {
    return read(layout(), position);
  }

  public LogReader read(Layout layout, LogPosition position) {
    return readAs(Deletions.ANYONE, layout, position);
  }

  /**
   * For a catalog entry, which sees the rows that were deleted after it {@link #beginReading
   * began}.
   */
  public LogReader readAs(long owner, Layout layout, LogPosition position) {
    return new LogReader(this, layout, position, owner);
  }

  /** Hides the rows that are deleted so far from a catalog entry. */
  public void beginReading(Transaction transaction, long owner) {
    deletions.beginReading(transaction, owner);
  }

  /**
   * Deletes rows of a plain log, none of which may be deleted already. The others keep their
   * offsets. The set must not change afterwards.
   */
  public void delete(OffsetSet offsets) {
    offsets.trim();
    betweenAppends(
        () -> {
          try {
            tick(); // A snapshot from beyond this covers every job that there is now.
          } catch (TufaException e) {
            requireOpen(); // Otherwise the disk is full, and deleting must still work.
          }
          logs.storage.commit(transaction -> deletions.add(transaction, offsets));
          deletionCount.incrementAndGet();
        });
  }

  /** Grows after each deletion since the log was opened, to outdate what is kept of its rows. */
  public long deletionCount() {
    return deletionCount.get();
  }

  /** The rows that are kept and not deleted. */
  public long rowCount() {
    return deletions.rowCount();
  }

  public LogReader readFromEnd() {
    return read(end());
  }

  public HistoryReader history() {
    return history(Long.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  /**
   * Reads the rows stored now.
   *
   * @param fromOffset negative for the oldest row; an offset that is gone is an error
   * @param toOffset exclusive
   * @param minTime inclusive, as is {@code maxTime}, in the time column's stored form
   */
  public HistoryReader history(long fromOffset, long toOffset, long minTime, long maxTime) {
    return history(layout(), fromOffset, toOffset, minTime, maxTime, null);
  }

  /** For the caller to close. */
  public LogView view() {
    return new LogView(deletions);
  }

  /** Without a view, rows that are deleted while it reads may or may not be among its rows. */
  public HistoryReader history(
      Layout layout,
      long fromOffset,
      long toOffset,
      long minTime,
      long maxTime,
      @Nullable LogView view) {
    synchronized (holds) {
      if (fromOffset >= 0) {
        requireKept(fromOffset);
      }
      LogPosition from =
          new LogPosition(fromOffset, Long.MAX_VALUE).max(start()); // Past its ticks.
      HistoryReader reader =
          new HistoryReader(
              this,
              layout,
              from,
              Math.min(toOffset, endOffset()),
              minTime,
              maxTime,
              view == null ? deletions.state() : view.state());
      if (!retention().equals(Retention.FOREVER)) {
        holds.queries.add(reader);
      }
      return reader;
    }
  }

  public Retention retention() {
    return trimmer.retention;
  }

  /** Takes effect until the store closes; whoever defined the stream sets it again afterwards. */
  public void setRetention(Retention retention) {
    trimmer.retention = retention;
  }

  /** The readers for whose sake rows are kept. */
  public Holds holds() {
    return holds;
  }

  /** Asks for an entry whose clock is at least this: a tick, unless rows come first. */
  public void requestTick(long deadline) {
    ticker.request(deadline);
  }

  /** The earliest time at which a tick is asked for, or Long.MAX_VALUE. */
  public long nextTick() {
    return ticker.nextDeadline();
  }

  /** Writes the tick that was asked for if its time has come, and says whether it did. */
  public boolean tickIfDue() {
    return ticker.tickIfDue();
  }

  /** Writes a tick now. A derived log has it once its job has caught up. */
  public void tick() {
    ticker.send(null);
  }

  /** Says that rows cannot reach this plain log, or not all of them, until the result is closed. */
  public Interruption interrupt() {
    return outages.begin();
  }

  /** Records a command for the job that writes this log. */
  public void command(String command) {
    ticker.send(command);
  }

  /** The log that this one is derived from. */
  public @Nullable StreamLog source() {
    return source;
  }

  /** The log at the start of the chain that this one is derived from; itself if it is plain. */
  public StreamLog root() {
    StreamLog before = source;
    return before == null ? this : before.root();
  }

  /** What copies other logs into this one, if anything does. */
  public @Nullable Confluence confluence() {
    return confluence;
  }

  public void setSource(StreamLog source) {
    this.source = source;
    ticker.forgetSent();
  }

  /** For a derived log, the point in its source up to which it has all the output. */
  public LogPosition cause() {
    return head.cause();
  }

  /**
   * For a derived log's job alone: adds output that follows from the source up to {@code cause}.
   */
  public void emit(LogPosition cause, Batch rows, @Nullable Signal signal) {
    writer.emit(cause, rows, signal);
  }

  /** Says, while no job writes to this derived log, that the next one is silent up to a point. */
  public void setCause(Transaction transaction, LogPosition cause) {
    writer.setCause(transaction, cause);
  }

  /** Says whether so many jobs follow the log that they should share their {@link Findings}. */
  public void setCrowded(boolean crowded) {
    this.crowded = crowded;
  }

  public boolean isCrowded() {
    return crowded;
  }

  /** The listener runs on the writer's thread, after each new entry and when the log closes. */
  public void addListener(Runnable listener) {
    listeners.add(listener);
  }

  public void removeListener(Runnable listener) {
    listeners.remove(listener);
  }

  boolean isFollowed() {
    return !listeners.isEmpty();
  }

  Head head() {
    return head;
  }

  void setHead(Head head) {
    this.head = head;
  }

  void notifyListeners() {
    for (Runnable listener : listeners) {
      listener.run();
    }
  }

  void requireKept(long offset) {
    if (offset < startOffset()) {
      throw gone(offset);
    }
  }

  TufaException gone(long offset) {
    return new TufaException(
        ErrorCode.OFFSET_GONE,
        "Offset %s of '%s' is no longer kept. The oldest offset is %s."
            .formatted(offset, name, startOffset()));
  }

  void setClosed(@Nullable Supplier<TufaException> reason) {
    closedReason = reason;
  }

  void requireOpen() {
    Supplier<TufaException> reason = closedReason;
    if (reason != null) {
      throw reason.get();
    }
  }
}
