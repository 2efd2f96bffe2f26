package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** OFFSET and FETCH. */
public final class Limit implements Operator {
  private final long offset;
  private final long end;
  private final KeyedState<Passed> state = new KeyedState<>(Schema.of(), List.of(), Passed::new);
  private final RowSelector selector = new RowSelector();

  /** {@code fetch} is Long.MAX_VALUE for every row. */
  public Limit(long offset, long fetch) {
    this.offset = offset;
    this.end = fetch > Long.MAX_VALUE - offset ? Long.MAX_VALUE : offset + fetch;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    if (rows.size() == 0) {
      return rows;
    }
    int slot = state.slotOf(rows, 0);
    long before = state.get(slot).rows;
    state.get(slot).rows += rows.size();
    state.changed(slot);
    int from = (int) Math.max(0, Math.min(offset - before, rows.size()));
    int to = (int) Math.max(0, Math.min(end - before, rows.size()));
    return from == 0
        ? rows.head(to)
        : selector.select(rows, IntStream.range(from, to).toArray(), to - from);
  }

  @Override
  public boolean isDone() {
    return end == offset || (state.keyCount() > 0 && state.get(0).rows >= end);
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  private static final class Passed implements KeyState {
    long rows;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(rows);
    }

    @Override
    public void read(DataInput in) throws IOException {
      rows = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 24;
    }
  }
}
