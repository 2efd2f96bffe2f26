package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.Identity;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.io.DataInput;
import java.io.DataOutput;

/** {@code count(DISTINCT x)} of rows or panes that come and go, by counting each value's copies. */
final class DistinctCount extends StepwiseSlider implements RunningTotal {
  private static final int ENTRY_BYTES = 48;

  private final Object2IntOpenHashMap<Object> copies = new Object2IntOpenHashMap<>(2);

  /** After a restore the frame's rows are counted again. */
  private boolean restored;

  private void change(Object identity, int by) {
    if (copies.addTo(identity, by) + by == 0) {
      copies.removeInt(identity);
    }
  }

  private void change(Slide slide, int from, int to, int by) {
    if (restored) {
      restored = false;
      change(slide, slide.start, slide.end, 1);
    }
    for (int row = from; row < to; row++) {
      Object value = slide.rows[0].get(row);
      if (value != null) {
        change(Identity.of(value), by);
      }
    }
  }

  @Override
  void enter(Slide slide, int from, int to) {
    change(slide, from, to, 1);
  }

  @Override
  void leave(Slide slide, int from, int to) {
    change(slide, from, to, -1);
  }

  @Override
  public void add(Summary part) {
    ((DistinctSummary) part).identities().forEach(identity -> change(identity, 1));
  }

  @Override
  public void remove(Summary part) {
    ((DistinctSummary) part).identities().forEach(identity -> change(identity, -1));
  }

  @Override
  void report(Slide slide, int start, int end, int at) {
    change(slide, end, end, 0);
    report(slide.run.results, at);
  }

  @Override
  public void report(Vector[] results, int at) {
    ((LongVector) results[0]).values[at] = copies.size();
  }

  @Override
  public void write(DataOutput out) {}

  @Override
  public void read(DataInput in) {
    restored = true;
  }

  @Override
  public long memoryBytes() {
    return (copies.size() + 2L) * ENTRY_BYTES;
  }
}
