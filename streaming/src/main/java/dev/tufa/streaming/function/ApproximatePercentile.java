package dev.tufa.streaming.function;

import com.datadoghq.sketch.ddsketch.DDSketch;
import com.datadoghq.sketch.ddsketch.encoding.ByteArrayInput;
import com.datadoghq.sketch.ddsketch.encoding.GrowingByteArrayOutput;
import com.datadoghq.sketch.ddsketch.mapping.CubicallyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.mapping.IndexMapping;
import com.datadoghq.sketch.ddsketch.store.Store;
import com.datadoghq.sketch.ddsketch.store.UnboundedSizeDenseStore;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code approx_percentile(x, share)}, by a DDSketch (Masson, Rim and Lee, 2019). That counts
 * values in bins of fixed relative width, so the result depends neither on their order nor on
 * chance, and its size only on their range.
 */
record ApproximatePercentile(List<Argument> inputs) implements Aggregation<Double> {
  private static final IndexMapping BINS = new CubicallyInterpolatedMapping(0.001);

  static Builtin.Typed plan(Arguments arguments) {
    double share = arguments.constant(1, 0, 1, "a constant from 0 to 1");
    return new Builtin.Typed(
        DataType.DOUBLE, new ApproximatePercentile(List.of(arguments.number(0))), share);
  }

  @Override
  public Summary newSummary(List<Double> readings) {
    return new Sketch(readings);
  }

  /**
   * A sliding frame keeps its rows anyway, and their exact ranks cost less than merged sketches.
   */
  @Override
  public @Nullable Slider newSlider(List<Double> readings, Frame frame) {
    List<RankStatistic> exact =
        readings.stream()
            .<RankStatistic>map(
                share -> new RankStatistic.Percentile(100 * share, RankStatistic.Method.LOWER))
            .toList();
    return frame.slides() ? new Ranks(inputs).newSlider(exact, frame) : null;
  }

  private static final class Sketch implements Summary {
    /** A GROUP BY asks an empty summary for its size, so this allows for a factor of ten. */
    private static final int BYTES = 9216;

    private final List<Double> shares;
    private final DDSketch bins = new DDSketch(BINS, UnboundedSizeDenseStore::new);
    private double least = Double.POSITIVE_INFINITY;
    private double greatest = Double.NEGATIVE_INFINITY;
    private long count;

    // The values that no bin takes.
    private long tooLow;
    private long tooHigh;
    private long nans;

    Sketch(List<Double> shares) {
      this.shares = shares;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      double[] values = ((DoubleVector) inputs[0]).values;
      double limit = BINS.maxIndexableValue();
      for (int row = from; row < to; row++) {
        double value = values[row];
        if (inputs[0].isNull(row)) {
          continue;
        }
        count++;
        if (Double.isNaN(value)) {
          nans++;
          continue;
        }
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
        if (Math.abs(value) <= limit) {
          bins.accept(value);
        } else if (value < 0) {
          tooLow++;
        } else {
          tooHigh++;
        }
      }
    }

    @Override
    public void merge(Summary later) {
      Sketch other = (Sketch) later;
      bins.mergeWith(other.bins);
      least = Math.min(least, other.least);
      greatest = Math.max(greatest, other.greatest);
      count += other.count;
      tooLow += other.tooLow;
      tooHigh += other.tooHigh;
      nans += other.nans;
    }

    @Override
    public void clear() {
      bins.clear();
      least = Double.POSITIVE_INFINITY;
      greatest = Double.NEGATIVE_INFINITY;
      count = 0;
      tooLow = 0;
      tooHigh = 0;
      nans = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      for (int i = 0; i < results.length; i++) {
        results[i].set(at, count == 0 ? null : valueAt((long) (shares.get(i) * (count - 1))));
      }
    }

    private double valueAt(long rank) {
      long last = count - nans - 1;
      if (rank > last) {
        return Double.NaN;
      } else if (rank == 0 || rank < tooLow) {
        return least;
      } else if (rank == last || rank > last - tooHigh) {
        return greatest;
      }
      // Half a rank more keeps rounding from reaching the value below.
      double share = Math.min(1, (rank - tooLow + 0.5) / (last - tooLow - tooHigh));
      return Math.max(least, Math.min(greatest, bins.getValueAtQuantile(share)));
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
      out.writeLong(tooLow);
      out.writeLong(tooHigh);
      out.writeLong(nans);
      out.writeDouble(least);
      out.writeDouble(greatest);
      GrowingByteArrayOutput bytes = GrowingByteArrayOutput.withDefaultInitialCapacity();
      bins.encode(bytes, true);
      out.writeInt(bytes.numWrittenBytes());
      out.write(bytes.backingArray(), 0, bytes.numWrittenBytes());
    }

    @Override
    public void read(DataInput in) throws IOException {
      count = in.readLong();
      tooLow = in.readLong();
      tooHigh = in.readLong();
      nans = in.readLong();
      least = in.readDouble();
      greatest = in.readDouble();
      byte[] bytes = new byte[in.readInt()];
      in.readFully(bytes);
      bins.decodeAndMergeWith(ByteArrayInput.wrap(bytes));
    }

    @Override
    public long memoryBytes() {
      return BYTES + bytesOf(bins.getNegativeValueStore()) + bytesOf(bins.getPositiveValueStore());
    }

    private static long bytesOf(Store store) {
      return store.isEmpty()
          ? 0
          : (long) Double.BYTES * (store.getMaxIndex() - store.getMinIndex());
    }
  }
}
