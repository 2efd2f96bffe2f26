package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import java.util.List;

/** UNION ALL of live streams, with each key's rows in order of time across them. */
public final class StreamUnion extends StreamMerge {
  private final RowSelector selector = new RowSelector();
  private final long waitMillis;

  /** The inputs have the same columns. */
  public StreamUnion(List<MergeInput> inputs) {
    super(inputs, inputs.get(0).schema(), Schema.of(), false);
    waitMillis = WAIT_MILLIS + inputs.stream().mapToLong(MergeInput::delayMillis).max().orElse(0);
  }

  @Override
  int store(int input, Batch rows) {
    waitingRows.add(rows);
    return waitingRows.size() - rows.size();
  }

  @Override
  void accept(MergeKey key, int input, long time, int place, boolean isLive) {
    hold(key, time, place, isLive ? clock + waitMillis : TimeQueue.NEVER);
    key.forgetAt = isLive ? clock + KEEP_MILLIS : TimeQueue.NEVER;
  }

  @Override
  void acceptUndated(int input, int place) {
    answers.add(Clocks.NONE, place, NONE, cause);
  }

  /** Each input's own disorder is left for the gate that follows. */
  @Override
  long passed(Clocks clocks) {
    long slowest = Long.MAX_VALUE;
    for (int input = 0; input < inputs.length; input++) {
      slowest = Math.min(slowest, clocks.newest(input));
    }
    return slowest;
  }

  @Override
  void answer(MergeKey key, long time, int place) {
    answers.add(time, place, NONE, cause);
  }

  @Override
  Batch result() {
    Batch rows = selector.select(waitingRows.all(), answers.places, answers.size);
    return new Batch(rows.columns(), answers.size, answers.causes);
  }
}
