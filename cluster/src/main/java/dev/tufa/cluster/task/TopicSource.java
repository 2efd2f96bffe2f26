package dev.tufa.cluster.task;

import dev.tufa.cluster.exchange.Dispatcher;
import dev.tufa.cluster.exchange.Parcel;
import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.streaming.batch.Schema;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;

/**
 * One copy of a Kafka source. It runs the receiver that one machine runs, for every n-th partition,
 * and keeps that receiver's marks in the checkpoints. A source that merges its partitions has only
 * one copy.
 *
 * <p>It is a source function because only those can have union state, which lets each copy find the
 * marks of its partitions at any parallelism.
 */
@SuppressWarnings({
  "NullAway.Init",
  "deprecation"
}) // Flink ships it first, and initialises it then.
public final class TopicSource extends RichParallelSourceFunction<Parcel>
    implements CheckpointedFunction {
  private static final long serialVersionUID = 1L;

  private final Posting posting;
  private volatile boolean cancelled;
  private transient ListState<Mark> saved;
  private transient Map<String, String> restored;
  private transient Map<String, Mark> kept;
  private transient long generation;

  /** Of two with one name, that of the later generation counts. Each restore begins one. */
  public record Mark(String name, String value, long generation) {}

  public TopicSource(Posting posting) {
    this.posting = posting;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    saved =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("marks", Mark.class));
    kept = new HashMap<>();
    for (Mark mark : saved.get()) {
      kept.merge(mark.name, mark, BinaryOperator.maxBy(Comparator.comparingLong(Mark::generation)));
      generation = Math.max(generation, mark.generation + 1);
    }
    restored = new HashMap<>();
    kept.forEach((name, mark) -> restored.put(name, mark.value));
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() > 0) {
      kept.clear(); // The first copy hands the old ones on for all.
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    saved.update(List.copyOf(kept.values()));
  }

  @Override
  public void run(SourceContext<Parcel> context) throws InterruptedException {
    TaskInfo copy = getRuntimeContext().getTaskInfo();
    IntPredicate share =
        partition -> partition % copy.getNumberOfParallelSubtasks() == copy.getIndexOfThisSubtask();
    try (ScriptCatalog catalog = ScriptCatalog.of(posting.script());
        TopicReader reader = new TopicReader(posting.task(), catalog, share, restored)) {
      pass(reader, catalog, context);
    }
  }

  private void pass(TopicReader reader, ScriptCatalog catalog, SourceContext<Parcel> context)
      throws InterruptedException {
    TaskInfo copy = getRuntimeContext().getTaskInfo();
    Schema schema = catalog.schema(catalog.source(posting.task().object()).stream());
    Dispatcher dispatcher = posting.dispatcher(schema, copy, context::collect);
    Rejects rejects = Rejects.of(posting, catalog, getRuntimeContext(), context::collect);
    Counter rowsOut = getRuntimeContext().getMetricGroup().counter("rowsOut");
    Stamper stamper = new Stamper();
    int origin = posting.sender(copy);
    long settled = 0;
    while (!cancelled) {
      TopicReader.Haul haul = reader.poll(2 * Dispatcher.NEWS_EVERY_MILLIS);
      synchronized (context.getCheckpointLock()) {
        long stamp = stamper.next();
        if (haul != null) {
          dispatcher.send(stamp, origin, haul.rows(), row -> row);
          rowsOut.inc(haul.rows().size());
          haul.rejected().forEach(rejects::add);
          rejects.send(stamp, origin);
          haul.marks().forEach((name, value) -> kept.put(name, new Mark(name, value, generation)));
          settled = Math.max(settled, haul.settledMillis());
        }
        dispatcher.announce(stamp, settled);
      }
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }
}
