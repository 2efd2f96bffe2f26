package dev.tufa.cluster.task;

import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.plan.Section;
import dev.tufa.cluster.exchange.Dispatcher;
import dev.tufa.cluster.exchange.Inbox;
import dev.tufa.cluster.exchange.Parcel;
import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.job.OffsetColumn;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.log.ConfluenceRows;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Pipeline;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Hosts one section of a rule's pipeline for a share of its keys.
 *
 * <p>The stamps are its clock. Timers fire only up to the time at which Kafka was last read to its
 * end, so a key whose rows wait in a backlog, as after a failure, is not taken for idle. The time
 * in between is an outage, which is no key's silence.
 */
@SuppressWarnings("NullAway.Init") // Flink ships an operator first, and initialises it then.
public final class RuleOperator extends AbstractStreamOperator<Parcel>
    implements OneInputStreamOperator<Parcel, Parcel> {
  private static final long serialVersionUID = 1L;

  private final Posting posting;
  private transient @Nullable ScriptCatalog catalog;
  private transient Schema input;
  private transient Pipeline pipeline;
  private transient @Nullable OffsetColumn offsets;
  private transient @Nullable ConfluenceRows confluence;
  private transient SavedKeys keys;
  private transient ListState<Reached> reached;
  private transient Inbox inbox;
  private transient OutageWatch outages;
  private transient Dispatcher dispatcher;
  private transient Rejects rejects;
  private transient Counter rowsIn;
  private transient Counter rowsOut;
  private transient long offset;
  private transient long clock;

  /** Neither may fall for a key, so after a restore each copy goes on from the highest of all. */
  public record Reached(long offset, long clock) {}

  public RuleOperator(Posting posting) {
    this.posting = posting;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    catalog = ScriptCatalog.of(posting.script());
    String rule = posting.task().object();
    int number = posting.task().section();
    List<Section> sections = catalog.sections(rule);
    Section section = sections.get(number);
    JobPlan plan = catalog.newPlan(rule);
    input = section.input();
    pipeline = section.of(plan.pipeline());
    pipeline.limitFrameRows(catalog.rule(rule).job().options().maxFrameRows());
    offsets = number == 0 && plan.withOffset() ? new OffsetColumn() : null;
    Schema result =
        number + 1 < sections.size() ? sections.get(number + 1).input() : catalog.schema(rule);
    Consumer<Parcel> out = parcel -> output.collect(new StreamRecord<>(parcel));
    Program program = catalog.rule(rule).query().program();
    confluence = number == 0 && program.streams().size() > 1 ? program.confluenceRows() : null;
    int senders = posting.task().senders().size();
    inbox =
        confluence == null
            ? new Inbox(input, senders)
            : new Inbox(input, senders, new Confluent(catalog, posting.task(), program));
    dispatcher = posting.dispatcher(result, getRuntimeContext().getTaskInfo(), out);
    rejects = Rejects.of(posting, catalog, getRuntimeContext(), out);
    keys = new SavedKeys(getKeyedStateBackend(), plan, pipeline, section);
    keys.restore();
    if (section.hasState()) {
      restoreReached(context);
    }
    outages = new OutageWatch(clock, posting.task().depth(), pipeline::allowFor);
    rowsIn = getMetricGroup().counter("rowsIn");
    rowsOut = getMetricGroup().counter("rowsOut");
    getMetricGroup()
        .gauge(
            "stateBytes",
            () -> pipeline.states().stream().mapToLong(KeyedState::memoryBytes).sum());
  }

  private void restoreReached(StateInitializationContext context) throws Exception {
    reached =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("reached", Reached.class));
    for (Reached other : reached.get()) {
      offset = Math.max(offset, other.offset);
      clock = Math.max(clock, other.clock);
    }
  }

  @Override
  public void processElement(StreamRecord<Parcel> element) {
    if (!inbox.add(element.getValue())) {
      return;
    }
    long through = inbox.through();
    inbox.release(through, this::push);
    long settled = inbox.settledMillis();
    outages.settle(clock, settled);
    clock = Math.max(clock, settled);
    if (settled > 0 && settled >= pipeline.nextDeadline()) {
      Batch due =
          pipeline.tick(
              settled, new StepProblems(this::textOf, Batch.empty(input), settled, rejects));
      send(through, Parcel.TIMER, due, row -> 0);
    }
    dispatcher.announce(through, settled);
  }

  private void push(Inbox.Arrival arrival) {
    Batch rows = arrival.rows();
    long arrived = arrival.stamp() / Parcel.STAMPS_PER_MILLI;
    outages.advance(clock, arrived);
    clock = Math.max(clock, arrived);
    Batch fed = offsets == null ? rows : offsets.addTo(new LogEntry(offset, clock, rows, null));
    if (confluence != null) {
      ConfluenceRows.number(rows, offset);
    }
    offset += rows.size();
    rowsIn.inc(rows.size());
    Batch result =
        pipeline.push(0, fed, clock, new StepProblems(this::textOf, rows, clock, rejects));
    send(arrival.stamp(), arrival.origin(), result, row -> arrival.causes()[result.cause(row)]);
  }

  private String textOf(Batch rows, int row) {
    if (confluence == null) {
      return Problem.textOf(input, rows, row);
    }
    int stream = ConfluenceRows.inputOf(rows, row);
    return Problem.textOf(
        confluence.inputs().get(stream).schema(), confluence.columnsOf(stream, rows), row);
  }

  private void send(long stamp, int origin, Batch rows, IntToLongFunction causeOf) {
    rowsOut.inc(rows.size());
    dispatcher.send(stamp, origin, rows, causeOf);
    rejects.send(stamp, origin);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    finish();
  }

  @Override
  public void finish() {
    inbox.release(Long.MAX_VALUE, this::push);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (!pipeline.states().isEmpty()) {
      keys.saveChanges();
      reached.update(List.of(new Reached(offset, clock)));
    }
  }

  @Override
  public void close() throws Exception {
    if (catalog != null) {
      catalog.close();
    }
    super.close();
  }
}
