package dev.tufa.cluster.task;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.tufa.cluster.exchange.Inbox;
import dev.tufa.cluster.exchange.Parcel;
import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.cluster.script.Task;
import dev.tufa.connectors.catalog.Declared;
import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.storage.job.Problem;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a sink of any type behind an {@link Outbox}. It delivers on a thread of its own, so a target
 * that is down holds up the job only once its backlog is large.
 */
@SuppressWarnings("NullAway.Init") // Flink ships an operator first, and initialises it then.
public final class SinkOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Parcel, Void> {
  private static final long serialVersionUID = 1L;
  private static final long MOST_BACKLOG_BYTES = 64 << 20;

  /** How long a job that stops goes on delivering. What is left is in its savepoint. */
  private static final long FINISH_MILLIS = 20_000;

  private final Posting posting;
  private transient @Nullable ScriptCatalog catalog;
  private transient @Nullable Worker worker;
  private transient Schema schema;
  private transient Inbox inbox;
  private transient Outbox outbox;
  private transient ListState<Outbox.Standing> standing;
  private transient ListState<Outbox.Chunk> chunks;

  public SinkOperator(Posting posting) {
    this.posting = posting;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    catalog = ScriptCatalog.of(posting.script());
    Task task = posting.task();
    Declared.Output declared = catalog.sink(task.object());
    schema = catalog.schema(declared.stream());
    inbox = new Inbox(schema, task.senders().size());
    OperatorStateStore store = context.getOperatorStateStore();
    standing = store.getListState(new ListStateDescriptor<>("standing", Outbox.Standing.class));
    chunks = store.getListState(new ListStateDescriptor<>("chunks", Outbox.Chunk.class));
    outbox =
        new Outbox(
            schema,
            new Outbox.Snapshot(
                requireNonNull(Iterables.getFirst(standing.get(), Outbox.Standing.first())),
                Lists.newArrayList(chunks.get())));
    getMetricGroup().gauge("waitingRows", outbox::waitingRows);
    Sink sink = declared.sinks().apply(outbox.id());
    Worker thread = new Worker(task.label(), declared.secrets());
    Progress progress = new OutboxProgress(new Rejects(task, getMetricGroup()), thread);
    worker = thread;
    thread.start(() -> deliver(sink, progress, thread));
  }

  private void deliver(Sink sink, Progress progress, Worker thread) throws Exception {
    try (Sink.Delivery delivery = sink.connect(progress)) {
      if (progress.offset() == 0 && progress.note().isEmpty()) {
        delivery.deliver(Batch.empty(schema)); // A file's sink finds its place at its first write.
      }
      outbox.anchor();
      thread.connected();
      while (!thread.isStopped()) {
        Batch rows = outbox.next(Worker.POLL_MILLIS);
        if (rows != null) {
          delivery.deliver(rows);
        } else {
          delivery.idle();
        }
        thread.succeeded();
        thread.pause(delivery.restMillis());
      }
    }
  }

  @Override
  public void processElement(StreamRecord<Parcel> element) throws InterruptedException {
    inbox.add(element.getValue());
    boolean unused = outbox.awaitBacklog(MOST_BACKLOG_BYTES, Integer.MAX_VALUE);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    BatchBuilder rows = new BatchBuilder(schema);
    inbox.release(
        Long.MAX_VALUE,
        arrival -> {
          rows.addRows(arrival.rows(), 0, arrival.rows().size());
          if (rows.isFull()) {
            outbox.add(rows.build());
          }
        });
    outbox.add(rows.build());
    Outbox.Snapshot snapshot = outbox.snapshot(context.getCheckpointId());
    standing.update(List.of(snapshot.standing()));
    chunks.update(snapshot.chunks());
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    outbox.completed(checkpoint);
  }

  @Override
  public void close() throws Exception {
    try (ScriptCatalog unused = catalog) {
      if (worker != null) {
        stop(worker);
      }
    }
    super.close();
  }

  private void stop(Worker thread) throws InterruptedException {
    try {
      long waited = 0;
      while (!outbox.awaitBacklog(0, Worker.POLL_MILLIS)
          && !thread.isRetrying()
          && waited < FINISH_MILLIS) {
        waited += Worker.POLL_MILLIS;
      }
    } finally {
      thread.stop();
    }
  }

  private final class OutboxProgress implements Progress {
    private final Rejects rejects;
    private final Worker thread;

    OutboxProgress(Rejects rejects, Worker thread) {
      this.rejects = rejects;
      this.thread = thread;
    }

    @Override
    public long offset() {
      return outbox.offset();
    }

    @Override
    public String note() {
      return outbox.note();
    }

    @Override
    public void save(long offset, String note) {
      outbox.moveTo(offset, note);
    }

    @Override
    public void reject(Batch rows, int row, String cause) {
      String text = Problem.textOf(schema, rows, row);
      rejects.add(new Problem(Problem.Kind.REJECTED, null, null, 0, text, thread.hide(cause)));
    }
  }
}
