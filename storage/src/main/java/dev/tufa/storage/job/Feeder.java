package dev.tufa.storage.job;

import dev.tufa.storage.log.EntryJoiner;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.Signal;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds logs to a pipeline: a tick whenever the clock of the next entry is later than the last, and
 * then the entry's rows. Of several logs, the one with the earliest clock goes first. Not
 * thread-safe.
 */
public final class Feeder {
  /** One source of the pipeline, with {@link OffsetColumn#COLUMN} after its columns if asked. */
  public record Input(LogReader reader, boolean withOffset) {}

  private final Pipeline pipeline;
  private final List<Input> inputs;
  private final RowProblems problems;
  private final Consumer<Signal> signals;
  private final @Nullable LogEntry[] waiting;
  private final @Nullable EntryJoiner joiner;
  private final OffsetColumn offsets = new OffsetColumn();
  private long clock = Step.NO_CLOCK;
  private LogPosition position;
  private @Nullable LogEntry pushed;

  public Feeder(Pipeline pipeline, List<Input> inputs, RowProblems problems) {
    this(pipeline, inputs, problems, signal -> {});
  }

  /** {@code signals} hears of an entry's signal just before its tick. */
  Feeder(Pipeline pipeline, List<Input> inputs, RowProblems problems, Consumer<Signal> signals) {
    this.pipeline = pipeline;
    this.inputs = List.copyOf(inputs);
    this.problems = problems;
    this.signals = signals;
    waiting = new LogEntry[inputs.size()];
    joiner = inputs.size() == 1 ? new EntryJoiner(inputs.get(0).reader.layout().schema()) : null;
    position = inputs.isEmpty() ? LogPosition.FIRST : inputs.get(0).reader.position();
    if (inputs.size() == 1) {
      clock = position.clock();
    }
  }

  /** Runs one tick or one push. The result is lent and may be empty; null means caught up. */
  public @Nullable Batch step() {
    pushed = null;
    while (true) {
      int source = -1;
      LogEntry entry = null;
      for (int i = 0; i < waiting.length; i++) {
        LogEntry next = waiting[i] != null ? waiting[i] : inputs.get(i).reader.poll();
        waiting[i] = next;
        if (next != null && (entry == null || precedes(next, i, entry, source))) {
          source = i;
          entry = next;
        }
      }
      if (entry == null) {
        return null;
      }
      boolean hasRows = !entry.isTick();
      if (entry.clock() > clock) {
        waiting[source] = hasRows ? entry : null;
        return tick(entry);
      }
      waiting[source] = null;
      if (hasRows) {
        return push(source, joiner == null ? entry : withBacklog(entry, joiner));
      }
    }
  }

  /** Of two that arrived together, the earlier dated, so that neither input gets far ahead. */
  private boolean precedes(LogEntry entry, int input, LogEntry other, int otherInput) {
    return entry.clock() != other.clock()
        ? entry.clock() < other.clock()
        : entry.firstTime(inputs.get(input).reader.layout())
            < other.firstTime(inputs.get(otherInput).reader.layout());
  }

  /** Batches that many jobs share stay as they are. */
  private LogEntry withBacklog(LogEntry first, EntryJoiner joiner) {
    LogReader reader = inputs.get(0).reader;
    int wanted = reader.log().isCrowded() ? 0 : pipeline.preferredRows();
    return joiner.join(first, wanted, reader::poll, next -> waiting[0] = next);
  }

  private Batch tick(LogEntry entry) {
    clock = entry.clock();
    position = new LogPosition(entry.firstOffset(), clock);
    if (entry.signal() != null) {
      signals.accept(entry.signal());
      Outage outage = entry.signal().outage();
      if (outage != null) {
        pipeline.allowFor(outage);
      }
    }
    return pipeline.tick(clock, problems);
  }

  private Batch push(int source, LogEntry entry) {
    pushed = entry;
    position = new LogPosition(entry.endOffset(), clock);
    Batch rows = inputs.get(source).withOffset ? offsets.addTo(entry) : entry.rows();
    return pipeline.push(source, rows, clock, problems);
  }

  /** Asks the logs for a tick at the pipeline's next deadline. */
  public void requestTick() {
    long deadline = pipeline.nextDeadline();
    if (deadline != Long.MAX_VALUE) {
      inputs.forEach(input -> input.reader.log().requestTick(Math.max(deadline, clock + 1)));
    }
  }

  /** After a null step, waits at most this long for the next entry, and says whether one came. */
  public boolean await(long waitMillis) {
    requestTick();
    return LogReader.awaitAny(inputs.stream().map(Input::reader).toList(), waitMillis);
  }

  /** How far a single input has been fed. */
  public LogPosition position() {
    return position;
  }

  /** The entry whose rows the last step pushed; null after a tick. */
  public @Nullable LogEntry pushed() {
    return pushed;
  }
}
