package dev.tufa.connectors.sink;

import dev.tufa.connectors.worker.Connector;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.ReadPosition;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.time.Duration;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a stream's log from a durable position, and hands its rows to a sink. */
public final class SinkRunner implements Connector {
  private static final Logger LOG = LoggerFactory.getLogger(SinkRunner.class);
  private static final int EXCERPT_CHARS = 2000;
  private static final int MOST_TEXT_CHARS = 16 << 20;

  /** How long a sink may go on with its backlog at the end. What memory holds has no later. */
  private static final Duration FINISH_DURABLE = Duration.ofSeconds(5);

  private static final Duration FINISH_IN_MEMORY = Duration.ofMinutes(1);
  private static final long FINISH_POLL_MILLIS = 5;

  private final Sink sink;
  private final Store store;
  private final CatalogEntry entry;
  private final StreamLog log;
  private final Layout layout;
  private final String notePrefix;
  private final AtomicLong rowCount = new AtomicLong();
  private final CountDownLatch finishing = new CountDownLatch(1);

  /** A sink may have something to say at its start, though no row waits. */
  private volatile boolean hasHadATurn;

  private volatile long rowsLeft;

  /** A saved position counts only for the same {@code target}, a text of one word. */
  public SinkRunner(
      Sink sink, Store store, CatalogEntry entry, StreamLog log, Layout layout, String target) {
    this.layout = layout;
    this.sink = sink;
    this.store = store;
    this.entry = entry;
    this.log = log;
    notePrefix = target + " ";
  }

  /**
   * Sets the position, unless the entry has one for this target. One that it has for another target
   * is taken instead of {@code offset} if the sink {@code keepsBacklog}.
   */
  public void startIfNew(long offset, boolean keepsBacklog) {
    Optional<ReadPosition> saved = log.holds().position(entry.id());
    if (saved.filter(position -> position.note().startsWith(notePrefix)).isEmpty()) {
      long first = keepsBacklog ? saved.map(ReadPosition::offset).orElse(offset) : offset;
      log.holds().savePosition(entry.id(), Math.max(first, log.startOffset()), notePrefix);
    }
  }

  @Override
  public void finish(Worker worker) {
    finishing.countDown();
    long deadline =
        System.nanoTime() + (store.isDurable() ? FINISH_DURABLE : FINISH_IN_MEMORY).toNanos();
    BooleanSupplier givenUp =
        () ->
            System.nanoTime() - deadline > 0
                || worker.isRetrying()
                || Thread.currentThread().isInterrupted();
    try {
      store.catchUp(log, givenUp);
    } catch (TufaException e) {
      LOG.debug("The sink's stream is behind", e);
    }
    long end = log.endOffset();
    while ((position().offset() < end || !(hasHadATurn || sink.stores()))
        && !givenUp.getAsBoolean()) {
      worker.pause(FINISH_POLL_MILLIS);
    }
    rowsLeft = Math.max(0, end - position().offset());
    if (rowsLeft > 0 && !store.isDurable()) {
      LOG.warn("The sink {} ends with {} rows not delivered.", entry.definition().name(), rowsLeft);
    }
  }

  /** The rows that waited when it was last {@linkplain #finish finished}. */
  public long rowsLeft() {
    return rowsLeft;
  }

  @Override
  public void run(Worker worker) throws Exception {
    LogProgress progress = new LogProgress(worker);
    try (Sink.Delivery delivery = sink.connect(progress)) {
      worker.connected();
      LogReader reader = log.readAs(entry.id(), layout, progress.offset());
      BatchBuilder waiting = new BatchBuilder(layout.schema());
      while (!worker.isStopped()) {
        long from = reader.position().offset();
        progress.offsets.clear();
        boolean trickles =
            !gather(reader, waiting, progress.offsets, hasHadATurn ? Worker.POLL_MILLIS : 0)
                && waiting.size() > 0;
        if (reader.position().offset() > from) { // Perhaps with no rows, if all were deleted.
          progress.offsets.add(reader.position().offset());
          delivery.deliver(waiting.build());
        } else {
          delivery.idle();
        }
        worker.succeeded();
        hasHadATurn = true;
        boolean unused = finishing.await(delivery.restMillis(), TimeUnit.MILLISECONDS);
        if (trickles) {
          worker.pause(sink.paceMillis());
        }
      }
    }
  }

  /** Collects the rows that wait, and says whether it left some for the next delivery. */
  private static boolean gather(
      LogReader reader, BatchBuilder rows, LongList offsets, long waitMillis) {
    long bytes = 0;
    for (LogEntry next = reader.poll(waitMillis); next != null; next = reader.poll()) {
      rows.addRows(next.rows(), 0, next.rows().size());
      for (int row = 0; row < next.rows().size(); row++) {
        offsets.add(next.offsetOf(row));
      }
      bytes += textLength(next.rows());
      if (rows.isFull() || bytes > MOST_TEXT_CHARS) {
        return true;
      }
    }
    return false;
  }

  private static long textLength(Batch rows) {
    long length = 0;
    for (int i = 0; i < rows.width(); i++) {
      if (rows.column(i) instanceof TextVector texts) {
        for (int row = 0; row < rows.size(); row++) {
          length += texts.isNull(row) ? 0 : texts.text(row).length();
        }
      }
    }
    return length;
  }

  @Override
  public String address() {
    return sink.address();
  }

  @Override
  public long rowCount() {
    return rowCount.get();
  }

  @Override
  public Long lag() {
    return Math.max(0, log.endOffset() - position().offset());
  }

  private ReadPosition position() {
    return log.holds()
        .position(entry.id())
        .map(saved -> new ReadPosition(saved.offset(), saved.note().substring(notePrefix.length())))
        .orElseGet(() -> new ReadPosition(log.endOffset(), ""));
  }

  private final class LogProgress implements Progress {
    private final Worker worker;

    /** Of the delivery that is under way. */
    final LongList offsets = new LongArrayList();

    LogProgress(Worker worker) {
      this.worker = worker;
    }

    @Override
    public long offset() {
      return position().offset();
    }

    @Override
    public long[] offsets(int rows) {
      return offsets.toLongArray();
    }

    @Override
    public String note() {
      return position().note();
    }

    @Override
    public void save(long offset, String note) {
      ReadPosition before = position();
      // A target that was restored from a backup gets again what is still kept.
      ReadPosition after = new ReadPosition(Math.max(offset, log.startOffset()), note);
      if (!after.equals(before)) {
        worker.unlessAbandoned(
            () -> log.holds().savePosition(entry.id(), after.offset(), notePrefix + note));
        rowCount.addAndGet(Math.max(0, after.offset() - before.offset()));
      }
      if (after.offset() > before.offset()) {
        worker.succeeded();
      }
    }

    @Override
    public void reject(Batch rows, int row, String cause) {
      StringJoiner text = new StringJoiner(", ");
      for (int i = 0; i < rows.width(); i++) {
        Object value = rows.column(i).get(row);
        text.add(value == null ? "NULL" : Values.format(layout.schema().type(i), value));
      }
      store.reject(
          entry,
          text.toString().substring(0, Math.min(text.length(), EXCERPT_CHARS)),
          worker.hide(cause));
      worker.noteRejection(cause);
    }
  }
}
