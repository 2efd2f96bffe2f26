package dev.tufa.storage.column;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.ExactSum;
import dev.tufa.streaming.function.Sortable;

/**
 * Encodes one column of a stripe, run by run, for {@link RunReader}. Not thread-safe.
 *
 * <pre>
 * run = [NULL flags, as numbers] values       (nothing, if all are NULL)
 * </pre>
 */
final class ChunkEncoder {
  private final LongCodec longs = new LongCodec();
  private final DoubleCodec doubles = new DoubleCodec();
  private final Output out = new Output();
  private final long[] numbers = new long[Arrangement.MAX_RUN];
  private final double[] reals = new double[Arrangement.MAX_RUN];
  private final int[] rows = new int[Arrangement.MAX_RUN];

  Chunk write(DataType type, Vector column, Arrangement order, int words, PageWriter file) {
    RunIndex index = encode(type, column, order);
    Place values = file.write(out);
    out.size = 0;
    index.write(column instanceof DoubleVector, out);
    int nulls = 0;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int run = 0; run < order.runs(); run++) {
      nulls += index.nulls[run];
      if (index.nulls[run] < order.starts[run + 1] - order.starts[run]) {
        min = Math.min(min, index.minima[run]);
        max = Math.max(max, index.maxima[run]);
      }
    }
    ExactSum sum = sumOf(column, order.rows.length);
    return new Chunk(values, file.write(out), nulls, min, max, words, sum.high(), sum.low());
  }

  private static ExactSum sumOf(Vector column, int size) {
    ExactSum sum = new ExactSum();
    if (column instanceof DoubleVector vector) {
      sum.add(vector.values, vector.nulls, 0, size);
    } else if (column instanceof LongVector vector) {
      for (int row = 0; row < size; row++) {
        sum.add(vector.isNull(row) ? 0 : (double) vector.values[row]);
      }
    } else {
      sum.add(Double.NaN);
    }
    return sum;
  }

  /** The bytes that the values would take. */
  int measure(DataType type, Vector column, Arrangement order) {
    return encode(type, column, order).starts[order.runs()];
  }

  private RunIndex encode(DataType type, Vector column, Arrangement order) {
    out.size = 0;
    RunIndex index = new RunIndex(order.runs());
    for (int run = 0; run < order.runs(); run++) {
      int count = order.starts[run + 1] - order.starts[run];
      System.arraycopy(order.rows, order.starts[run], rows, 0, count);
      index.nulls[run] = column.nulls == null ? 0 : writeNulls(column.nulls, count);
      if (index.nulls[run] < count) {
        writeValues(type, column, count);
        long min = numbers[0];
        long max = min;
        for (int i = 1; i < count; i++) {
          min = Math.min(min, numbers[i]);
          max = Math.max(max, numbers[i]);
        }
        index.minima[run] = min;
        index.maxima[run] = max;
        index.lasts[run] = numbers[count - 1];
      }
      index.starts[run + 1] = out.size;
    }
    return index;
  }

  /** Also puts a neighbour in the place of each NULL row, which so widens no range. */
  private int writeNulls(boolean[] isNull, int count) {
    int nulls = 0;
    int neighbour = 0;
    for (int i = count - 1; i >= 0; i--) {
      neighbour = isNull[rows[i]] ? neighbour : rows[i];
    }
    for (int i = 0; i < count; i++) {
      numbers[i] = isNull[rows[i]] ? 1 : 0;
      nulls += (int) numbers[i];
      neighbour = isNull[rows[i]] ? neighbour : rows[i];
      rows[i] = neighbour;
    }
    if (nulls > 0 && nulls < count) {
      longs.write(numbers, count, out);
    }
    return nulls;
  }

  /** Leaves in {@link #numbers} what the extremes are taken of. */
  private void writeValues(DataType type, Vector column, int count) {
    if (column instanceof DoubleVector vector) {
      for (int i = 0; i < count; i++) {
        reals[i] = vector.values[rows[i]];
        numbers[i] = Sortable.encode(reals[i]);
      }
      doubles.write(reals, count, out);
    } else if (column instanceof LongVector vector) {
      for (int i = 0; i < count; i++) {
        numbers[i] = vector.values[rows[i]];
      }
      longs.write(numbers, count, out);
    } else if (column instanceof TextVector vector) {
      for (int i = 0; i < count; i++) {
        numbers[i] = vector.codes[rows[i]];
      }
      longs.write(numbers, count, out);
    } else {
      byte[] bytes =
          ValueCodec.toBytes(
              data -> {
                for (int i = 0; i < count; i++) {
                  boolean standsIn = i > 0 && rows[i] == rows[i - 1];
                  ValueCodec.write(data, type, standsIn ? null : column.get(rows[i]));
                  numbers[i] = 0;
                }
              });
      out.putCompressed(bytes, bytes.length);
    }
  }
}
