package dev.tufa.cluster.task;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows that wait for a sink, and how far it has come. Thread-safe.
 *
 * <p>Rows are part of a checkpoint before the sink may have them. After a failure it is therefore
 * offered the same rows at the same offsets, and skips those that its target already holds, just as
 * it does when one machine replays its log.
 */
public final class Outbox {
  private final Schema schema;
  private final String id;
  private final Deque<Chunk> chunks;

  /** By checkpoint, how many chunks of all that were ever here its completion releases. */
  private final NavigableMap<Long, Long> promised = new TreeMap<>();

  private long offset;
  private String note;
  private int skipped;
  private long delivered;
  private long released;
  private boolean anchored;

  /** Some rows, encoded. */
  public record Chunk(int rows, byte[] bytes) {}

  /**
   * What a checkpoint holds besides the chunks.
   *
   * @param id the sink's name at its target
   * @param skipped the rows of the first chunk that are before the offset
   * @param released the chunks that may be delivered
   */
  public record Standing(String id, long offset, String note, int skipped, long released) {
    static Standing first() {
      return new Standing(UUID.randomUUID().toString(), 0, "", 0, 0);
    }
  }

  record Snapshot(Standing standing, List<Chunk> chunks) {}

  Outbox(Schema schema, Snapshot restored) {
    this.schema = schema;
    chunks = new ArrayDeque<>(restored.chunks);
    id = restored.standing.id;
    offset = restored.standing.offset;
    note = restored.standing.note;
    skipped = restored.standing.skipped;
    released = restored.standing.released;
  }

  String id() {
    return id;
  }

  synchronized void add(Batch rows) {
    if (rows.size() > 0) {
      chunks.add(new Chunk(rows.size(), BatchCodec.encode(schema, rows)));
    }
  }

  /**
   * The sink has found where it stands at its target. Only a checkpoint that knows this releases
   * new rows, or a restore could not tell which of them were written.
   */
  synchronized void anchor() {
    anchored = true;
  }

  synchronized Snapshot snapshot(long checkpoint) {
    long end = anchored ? delivered + chunks.size() : released;
    promised.put(checkpoint, end);
    return new Snapshot(
        new Standing(id, offset, note, skipped, end - delivered), List.copyOf(chunks));
  }

  synchronized void completed(long checkpoint) {
    Map<Long, Long> due = promised.headMap(checkpoint, true);
    due.values().forEach(end -> released = Math.max(released, end));
    due.clear();
    notifyAll();
  }

  /**
   * The rows at the offset, or null if none are released within this time. They span checkpoints,
   * since a sink gives up a row that its target refuses only once it has taken another.
   */
  synchronized @Nullable Batch next(long waitMillis) throws InterruptedException {
    if (!await(() -> delivered < released, waitMillis)) {
      return null;
    }
    BatchBuilder rows = new BatchBuilder(schema);
    Iterator<Chunk> waiting = chunks.iterator();
    for (long chunk = delivered; chunk < released && !rows.isFull(); chunk++) {
      Batch more = BatchCodec.decode(schema, waiting.next().bytes);
      rows.addRows(more, chunk == delivered ? skipped : 0, more.size());
    }
    return rows.build();
  }

  synchronized long offset() {
    return offset;
  }

  synchronized String note() {
    return note;
  }

  /**
   * A target may be further on than the released rows explain, if the job was taken back to an old
   * savepoint. New rows are then numbered from there, so that none is mistaken for written.
   */
  synchronized void moveTo(long next, String nextNote) {
    long rows = next - offset;
    while (rows > 0 && delivered < released) {
      int taken = (int) Math.min(rows, chunks.getFirst().rows - skipped);
      rows -= taken;
      skipped += taken;
      if (skipped == chunks.getFirst().rows) {
        chunks.removeFirst();
        delivered++;
        skipped = 0;
      }
    }
    offset = next;
    note = nextNote;
    notifyAll();
  }

  /** Waits at most this long until no more than so many released bytes are left to deliver. */
  synchronized boolean awaitBacklog(long mostBytes, long waitMillis) throws InterruptedException {
    return await(
        () ->
            chunks.stream().limit(released - delivered).mapToLong(chunk -> chunk.bytes.length).sum()
                <= mostBytes,
        waitMillis);
  }

  synchronized long waitingRows() {
    return chunks.stream().mapToLong(Chunk::rows).sum() - skipped;
  }

  private boolean await(BooleanSupplier condition, long waitMillis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMillis);
    while (!condition.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }
}
