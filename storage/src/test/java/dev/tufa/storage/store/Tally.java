package dev.tufa.storage.store;

import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.job.PipelineFactory;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A small job for tests: each key's running total, emitted when it is a multiple of five, and
 * negated a second after the key's last row. A row that goes back in time is late, a value of 13
 * fails, and 0 forgets the key. The command "clear" forgets every key.
 */
final class Tally implements Operator {
  static final Schema SCHEMA =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("key", DataType.VARCHAR),
          new Column("value", DataType.BIGINT));

  private final KeyedState<Total> state = new KeyedState<>(SCHEMA, List.of(1), Total::new);
  private final long every;
  private final AtomicLong rowsSeen;

  private Tally(long every, AtomicLong rowsSeen) {
    this.every = every;
    this.rowsSeen = rowsSeen;
  }

  static PipelineFactory factory() {
    return factory(5, new AtomicLong());
  }

  static PipelineFactory factory(long every, AtomicLong rowsSeen) {
    return facts -> {
      Pipeline pipeline = new Pipeline();
      Tally tally = new Tally(every, rowsSeen);
      pipeline.addSource(SCHEMA);
      return new JobPlan(
              pipeline, false, List.of(), command -> tally.state.slots().forEach(tally::forget))
          .then(tally, "every " + every);
    };
  }

  private void forget(int slot) {
    state.remove(slot);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    BatchBuilder out = new BatchBuilder(SCHEMA);
    rowsSeen.addAndGet(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      int slot = state.slotOf(rows, row);
      Total total = state.get(slot);
      long time = rows.longs(0).values[row];
      long value = rows.longs(2).values[row];
      if (time < total.time) {
        step.problems().late(row);
        step.problems().late(row);
      }
      if (value == 13) {
        step.problems().failed(row, new ArithmeticException("Unlucky"));
      }
      total.time = Math.max(total.time, time);
      total.sum += value;
      // On the clock's grid, so that the millisecond which a restart takes sets none off.
      total.deadline = step.clock() / 250 * 250 + 1000;
      if (total.sum % every == 0) {
        out.addRow(time, rows.texts(1).text(row), total.sum);
      }
      if (value == 0) {
        state.remove(slot);
      } else {
        state.changed(slot);
      }
    }
    if (step.kind() == Step.Kind.TICK) {
      for (int slot : state.due(step.clock())) {
        Total total = state.get(slot);
        out.addRow(total.time, state.key(slot).get(0), -total.sum);
        total.deadline = Long.MAX_VALUE;
        state.changed(slot);
      }
    }
    return out.build();
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  private static final class Total implements KeyState {
    long time;
    long sum;
    long deadline = Long.MAX_VALUE;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(time);
      out.writeLong(sum);
      out.writeLong(deadline);
    }

    @Override
    public void read(DataInput in) throws IOException {
      time = in.readLong();
      sum = in.readLong();
      deadline = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 40;
    }

    @Override
    public long deadline() {
      return deadline;
    }
  }
}
