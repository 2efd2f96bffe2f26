package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code histogram_quantile(q, le, count)}: a quantile of a histogram whose rows each count the
 * observations up to a bound. Rows with the same bound are summed. Within a bucket the observations
 * are taken to be spread evenly, as PromQL takes them. A reading is a {@code q}.
 */
record HistogramQuantile(List<Argument> inputs) implements Aggregation<Double> {
  static final String NAME = "histogram_quantile";
  private static final int MAX_BUCKETS = 4096;

  static Builtin.Typed plan(Arguments arguments) {
    double quantile = arguments.constant(0, 0, 1, "a constant from 0 to 1");
    boolean isText = arguments.get(1).type().kind() == DataType.Kind.VARCHAR;
    Argument bound = isText ? arguments.get(1) : arguments.number(1);
    return new Builtin.Typed(
        DataType.DOUBLE, new HistogramQuantile(List.of(bound, arguments.number(2))), quantile);
  }

  @Override
  public Summary newSummary(List<Double> quantiles) {
    return new Buckets(quantiles);
  }

  private static final class Buckets implements Summary {
    private final List<Double> quantiles;

    /** Ascending. */
    private final DoubleArrayList bounds = new DoubleArrayList();

    private final DoubleArrayList counts = new DoubleArrayList();

    Buckets(List<Double> quantiles) {
      this.quantiles = quantiles;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      for (int row = from; row < to; row++) {
        Double bound = bound(inputs[0].get(row));
        if (bound != null && !bound.isNaN() && !inputs[1].isNull(row)) {
          add(bound + 0.0, ((DoubleVector) inputs[1]).values[row]); // -0.0 becomes 0.0.
        }
      }
    }

    private void add(double bound, double count) {
      int place = Arrays.binarySearch(bounds.elements(), 0, bounds.size(), bound);
      if (place >= 0) {
        counts.set(place, counts.getDouble(place) + count);
      } else if (bounds.size() < MAX_BUCKETS) {
        bounds.add(~place, bound);
        counts.add(~place, count);
      } else {
        throw new TufaException(
            ErrorCode.LIMIT_EXCEEDED,
            "%s takes at most %d different bounds. For single values, use percentile."
                .formatted(NAME, MAX_BUCKETS));
      }
    }

    private static @Nullable Double bound(@Nullable Object value) {
      if (!(value instanceof String text)) {
        return (Double) value;
      }
      try {
        return Double.valueOf(text.endsWith("Inf") ? text + "inity" : text);
      } catch (NumberFormatException e) {
        return null;
      }
    }

    @Override
    public void merge(Summary later) {
      Buckets other = (Buckets) later;
      for (int i = 0; i < other.bounds.size(); i++) {
        add(other.bounds.getDouble(i), other.counts.getDouble(i));
      }
    }

    @Override
    public void clear() {
      bounds.clear();
      counts.clear();
    }

    @Override
    public void report(Vector[] results, int at) {
      // Buckets that were not read at one instant may count fewer than a lower one.
      double[] below = counts.toDoubleArray();
      for (int i = 1; i < below.length; i++) {
        below[i] = Math.max(below[i], below[i - 1]);
      }
      boolean hasAnswer =
          below.length > 1
              && bounds.topDouble() == Double.POSITIVE_INFINITY
              && !(below[below.length - 1] <= 0);
      for (int i = 0; i < results.length; i++) {
        results[i].set(at, hasAnswer ? quantile(quantiles.get(i), below) : null);
      }
    }

    private double quantile(double quantile, double[] below) {
      int last = below.length - 1;
      double rank = quantile * below[last];
      int bucket = 0;
      while (bucket < last && (below[bucket] < rank || below[bucket] <= 0)) {
        bucket++;
      }
      double upper = bounds.getDouble(bucket);
      if (Double.isNaN(rank)) {
        return rank;
      } else if (bucket == last) {
        return bounds.getDouble(last - 1);
      } else if (bucket == 0) {
        return upper <= 0 ? upper : upper * (rank / below[0]);
      }
      double lower = bounds.getDouble(bucket - 1);
      double share = (rank - below[bucket - 1]) / (below[bucket] - below[bucket - 1]);
      return lower + (upper - lower) * share;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(bounds.size());
      for (int i = 0; i < bounds.size(); i++) {
        out.writeDouble(bounds.getDouble(i));
        out.writeDouble(counts.getDouble(i));
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      for (int left = in.readInt(); left > 0; left--) {
        bounds.add(in.readDouble());
        counts.add(in.readDouble());
      }
    }

    @Override
    public long memoryBytes() {
      return 96 + 2L * Double.BYTES * bounds.elements().length;
    }
  }
}
