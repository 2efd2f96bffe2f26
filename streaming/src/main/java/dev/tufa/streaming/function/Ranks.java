package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** Exact medians, percentiles and deviations. NaN is above every number. */
record Ranks(List<Argument> inputs) implements Aggregation<RankStatistic> {
  @Override
  public boolean isCompact() {
    return false;
  }

  @Override
  public Summary newSummary(List<RankStatistic> readings) {
    return new Pile(readings);
  }

  @Override
  public Slider newSlider(List<RankStatistic> readings, Frame frame) {
    return new SlidingRanks(readings);
  }

  @Override
  public RunningTotal newRunningTotal(List<RankStatistic> readings) {
    return new SlidingRanks(readings);
  }

  private static void report(
      List<RankStatistic> readings, RankStatistic.Sorted values, Vector[] results, int at) {
    for (int i = 0; i < results.length; i++) {
      if (values.size() == 0) {
        results[i].setNull(at);
      } else {
        ((DoubleVector) results[i]).values[at] = readings.get(i).of(values);
      }
    }
  }

  /** Keeps every value, and selects among them when asked. */
  private static final class Pile implements Summary {
    private final List<RankStatistic> readings;
    private final LongArrayList values = new LongArrayList();

    Pile(List<RankStatistic> readings) {
      this.readings = readings;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      for (int row = from; row < to; row++) {
        if (!inputs[0].isNull(row)) {
          values.add(Sortable.get(inputs[0], row));
        }
      }
    }

    @Override
    public void merge(Summary later) {
      values.addAll(((Pile) later).values);
    }

    @Override
    public void clear() {
      values.clear();
    }

    @Override
    public void report(Vector[] results, int at) {
      Ranks.report(readings, new Selection(values.elements(), values.size()), results, at);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(values.size());
      for (int i = 0; i < values.size(); i++) {
        out.writeLong(values.getLong(i));
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      for (int left = in.readInt(); left > 0; left--) {
        values.add(in.readLong());
      }
    }

    @Override
    public long memoryBytes() {
      return 64 + (long) Long.BYTES * values.elements().length;
    }
  }

  private static final class SlidingRanks extends StepwiseSlider implements RunningTotal {
    private final List<RankStatistic> readings;
    private final SortedDoubles sorted = new SortedDoubles();

    SlidingRanks(List<RankStatistic> readings) {
      this.readings = readings;
    }

    @Override
    void enter(Slide slide, int from, int to) {
      DoubleVector values = (DoubleVector) slide.rows[0];
      for (int row = from; row < to; row++) {
        if (!values.isNull(row)) {
          sorted.add(values.values[row]);
        }
      }
    }

    @Override
    void leave(Slide slide, int from, int to) {
      DoubleVector values = (DoubleVector) slide.rows[0];
      for (int row = from; row < to; row++) {
        if (!values.isNull(row)) {
          sorted.remove(values.values[row]);
        }
      }
    }

    @Override
    void exchange(Slide slide, int leaving, int entering) {
      DoubleVector values = (DoubleVector) slide.rows[0];
      if (values.isNull(leaving) || values.isNull(entering)) {
        super.exchange(slide, leaving, entering);
      } else {
        sorted.replace(values.values[leaving], values.values[entering]);
      }
    }

    @Override
    void exchange(Slide slide, int leaving, int entering, int count) {
      DoubleVector values = (DoubleVector) slide.rows[0];
      if (values.nulls == null) {
        sorted.replace(values.values, leaving, entering, count, slide.bulk());
      } else {
        super.exchange(slide, leaving, entering, count);
      }
    }

    @Override
    public void add(Summary part) {
      ((Pile) part).values.forEach((long value) -> sorted.add(Sortable.decode(value)));
    }

    @Override
    public void remove(Summary part) {
      ((Pile) part).values.forEach((long value) -> sorted.remove(Sortable.decode(value)));
    }

    @Override
    void report(Slide slide, int start, int end, int at) {
      report(slide.run.results, at);
    }

    @Override
    public void report(Vector[] results, int at) {
      Ranks.report(readings, sorted, results, at);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(sorted.size());
      for (int rank = 0; rank < sorted.size(); rank++) {
        out.writeDouble(sorted.at(rank));
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      for (int left = in.readInt(); left > 0; left--) {
        sorted.add(in.readDouble());
      }
    }

    @Override
    public long memoryBytes() {
      return 24 + sorted.memoryBytes();
    }
  }
}
