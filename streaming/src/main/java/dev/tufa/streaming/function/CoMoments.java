package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * Covariance, correlation and the least-squares line of y on x, over the rows that have both.
 * Merges means and co-moments (Chan et al., 1979), so a large offset costs no precision.
 */
record CoMoments(List<Argument> inputs) implements Aggregation<CoMoments.Reading> {

  /** Named as in SQL. Each takes y first. */
  enum Reading {
    CORR,
    COVAR_POP,
    COVAR_SAMP,
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_SXX,
    REGR_SYY;

    FunctionDefinition definition() {
      return new Builtin(
          name().toLowerCase(Locale.ROOT),
          2,
          2,
          false,
          arguments ->
              new Builtin.Typed(
                  DataType.DOUBLE,
                  new CoMoments(List.of(arguments.number(0), arguments.number(1))),
                  this));
    }
  }

  @Override
  public Summary newSummary(List<Reading> readings) {
    return new Pairs(readings);
  }

  private static final class Pairs implements Summary {
    private final List<Reading> readings;
    private double count;
    private double meanY;
    private double meanX;
    private double squaresY;
    private double squaresX;
    private double products;

    Pairs(List<Reading> readings) {
      this.readings = readings;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      double[] ys = ((DoubleVector) inputs[0]).values;
      double[] xs = ((DoubleVector) inputs[1]).values;
      for (int row = from; row < to; row++) {
        if (!inputs[0].isNull(row) && !inputs[1].isNull(row)) {
          addMeans(1, ys[row], xs[row]);
        }
      }
    }

    private void addMeans(double rows, double y, double x) {
      double share = rows / (count + rows);
      double gapY = y - meanY;
      double gapX = x - meanX;
      squaresY += count * share * gapY * gapY;
      squaresX += count * share * gapX * gapX;
      products += count * share * gapY * gapX;
      meanY += share * gapY;
      meanX += share * gapX;
      count += rows;
    }

    @Override
    public void merge(Summary later) {
      Pairs other = (Pairs) later;
      if (other.count > 0) {
        addMeans(other.count, other.meanY, other.meanX);
        squaresY += other.squaresY;
        squaresX += other.squaresX;
        products += other.products;
      }
    }

    @Override
    public void clear() {
      count = meanY = meanX = squaresY = squaresX = products = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      for (int i = 0; i < results.length; i++) {
        Reading reading = readings.get(i);
        double divisor =
            switch (reading) {
              case CORR -> Math.sqrt(squaresY) * Math.sqrt(squaresX);
              case COVAR_POP, REGR_SXX, REGR_SYY -> count;
              case COVAR_SAMP -> Math.max(0, count - 1);
              case REGR_SLOPE, REGR_INTERCEPT -> squaresX;
            };
        if (divisor == 0) {
          results[i].setNull(at);
        } else {
          ((DoubleVector) results[i]).values[at] =
              switch (reading) {
                case REGR_INTERCEPT -> meanY - products / divisor * meanX;
                case REGR_SXX -> squaresX;
                case REGR_SYY -> squaresY;
                default -> products / divisor;
              };
        }
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      for (double value : new double[] {count, meanY, meanX, squaresY, squaresX, products}) {
        out.writeDouble(value);
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      count = in.readDouble();
      meanY = in.readDouble();
      meanX = in.readDouble();
      squaresY = in.readDouble();
      squaresX = in.readDouble();
      products = in.readDouble();
    }

    @Override
    public long memoryBytes() {
      return 64;
    }
  }
}
