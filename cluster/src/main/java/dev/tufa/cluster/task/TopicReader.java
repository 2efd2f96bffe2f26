package dev.tufa.cluster.task;

import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.cluster.script.Task;
import dev.tufa.connectors.catalog.Declared;
import dev.tufa.connectors.kafka.KafkaSource;
import dev.tufa.connectors.source.Intake;
import dev.tufa.connectors.source.Source;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.storage.job.Problem;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a share of a topic's partitions on a thread of its own, a batch or two ahead of its task.
 */
final class TopicReader implements AutoCloseable {
  /** With nothing left to read, a pause makes for fewer and fuller parcels. */
  private static final long LINGER_MILLIS = 20;

  private final KafkaSource source;
  private final Schema schema;
  private final IntPredicate share;
  private final Map<String, String> marks;
  private final Worker worker;
  private final BlockingQueue<Haul> hauls = new ArrayBlockingQueue<>(2);

  /**
   * What one poll brought.
   *
   * @param marks where to go on from, after these rows
   * @param settledMillis all that the share held at this time has now been read; 0 if unknown
   */
  record Haul(Batch rows, List<Problem> rejected, Map<String, String> marks, long settledMillis) {}

  TopicReader(Task task, ScriptCatalog catalog, IntPredicate share, Map<String, String> marks) {
    Declared.Input declared = catalog.source(task.object());
    source = (KafkaSource) declared.source();
    schema = catalog.schema(declared.stream());
    this.share = share;
    this.marks = marks;
    worker = new Worker(task.label(), declared.secrets());
    worker.start(this::read);
  }

  @Nullable Haul poll(long waitMillis) throws InterruptedException {
    return hauls.poll(waitMillis, TimeUnit.MILLISECONDS);
  }

  private void read() throws Exception {
    Gathering intake = new Gathering();
    try (Source.Receiver receiver = source.open(intake, share)) {
      while (!worker.isStopped()) {
        long began = System.currentTimeMillis();
        receiver.receive();
        worker.succeededExcept(receiver.shortfall());
        if (receiver.isCaughtUp()) {
          hand(new Haul(Batch.empty(schema), List.of(), Map.of(), began));
          worker.pause(LINGER_MILLIS);
        }
      }
    }
  }

  private void hand(Haul haul) {
    try {
      hauls.put(haul);
    } catch (InterruptedException e) {
      throw new TufaException(ErrorCode.STOPPED, "The source has been stopped.", e);
    }
  }

  /** Lasts as long as one receiver, so that what it had not committed goes with it. */
  private final class Gathering implements Intake {
    private final BatchBuilder rows = new BatchBuilder(schema);
    private final List<Problem> rejected = new ArrayList<>();

    @Override
    public BatchBuilder rows() {
      return rows;
    }

    @Override
    public void reject(String text, String cause) {
      rejected.add(
          new Problem(Problem.Kind.REJECTED, null, null, System.currentTimeMillis(), text, cause));
    }

    @Override
    public void commit(Map<String, String> moved) {
      if (rows.size() > 0 || !moved.isEmpty()) {
        hand(new Haul(rows.build(), List.copyOf(rejected), moved, 0));
        rejected.clear();
        marks.putAll(moved);
      }
    }

    @Override
    public @Nullable String mark(String name) {
      return marks.get(name);
    }
  }

  @Override
  public void close() {
    hauls.clear();
    worker.stop();
  }
}
